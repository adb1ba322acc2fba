import { appendFileSync } from 'node:fs';
import type { Caller } from '../../api/contract.js';
import { isSameName } from '../../core/text.js';
import type { InboxAnswer, MessageHeader } from '../../mail/mail.answers.js';
import type { InboxStatus } from '../../mail/mail.inputs.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import type { Client } from '../clients/client.js';
import { variable } from '../environment.js';
import { ignoreUnknownProject } from '../failure.js';
import { agentOfSession } from '../workspace/identity.js';
import { othersReservations } from '../workspace/others-reservations.js';
import { namesOfFile } from '../workspace/paths.js';
import type { Project } from '../workspace/project.js';
import { forgetOldSessions, type SessionNotes } from '../workspace/session-notes.js';
import { textOf, type HookEvent } from './adapter.js';
import { briefing, denial, newMail, openMail } from './wording.js';

/** Ends the session of a tool that crashed, which would otherwise be listed for ever. */
const IDLE_TIMEOUT_SECONDS = 86_400;

const BRIEFED = 'briefed';

/** With its time, since ids begin again in a new database. */
const markOf = (purpose: string, { id, created_at }: MessageHeader): string =>
  `${purpose}-${id}-${Date.parse(created_at)}`;

/** The name under which an agent-mail tool has just started or reserved, if one has. */
function nameUsedBy({ name, result }: HookEvent['tool']): string | undefined {
  if (!/(start_session|reserve_files)$/.test(name)) return undefined;
  // Each client wraps the answer differently, often as JSON inside JSON.
  const answer = JSON.stringify(result ?? '').replace(/\\[nrt]|[\\\s]/g, '');
  return /"(?:agent":|reservations":\[)\{[^{}]*?"agent_name":"([^"]+)"/.exec(answer)?.[1];
}

/** Lets the guard and the command line know the session in the client's shell. */
function exportSessionId({ variables: { shellScript } }: Client, id: string): void {
  const file = shellScript && variable(shellScript);
  if (file)
    appendFileSync(file, `\nexport AGENT_MAIL_SESSION_ID='${id.replaceAll("'", "'\\''")}'\n`);
}

/** What to do at each moment of a session. Each gives the text for the agent, if there is any. */
export class HookSession {
  constructor(
    private readonly client: Client,
    private readonly event: HookEvent,
    private readonly project: Project,
    private readonly notes: SessionNotes,
    private readonly call: Caller,
  ) {}

  start(): Promise<string> {
    exportSessionId(this.client, this.event.sessionId);
    forgetOldSessions();
    this.notes.claim(BRIEFED);
    return this.brief();
  }

  async prompt(): Promise<string | undefined> {
    const agent = await this.agent();
    if (!agent || agent.status === 'ended') this.notes.unclaim(BRIEFED);
    return this.catchUp(agent?.agent_name);
  }

  async edit(): Promise<string | undefined> {
    const { tool, cwd, sessionId } = this.event;
    const adapter = this.client.adapter!;
    if (!adapter.editTools.includes(tool.name)) return undefined;
    const typed = adapter.editedPaths(tool.input);
    const files = await Promise.all(typed.map((path) => namesOfFile(this.project, cwd, path)));
    const paths = files.flat().map((path) => `./${path}`);
    const conflicts = await othersReservations(this.call, paths, [sessionId]);
    return conflicts.length > 0 ? denial(conflicts) : undefined;
  }

  async afterTool(): Promise<string | undefined> {
    const used = nameUsedBy(this.event.tool);
    if (used) this.remember(used);
    // Mail announced to a subagent would never reach the agent that it is for.
    if (this.event.isSubagent) return undefined;
    const known = (await this.agent())?.agent_name;
    if (used && known !== used) await this.rename(known, used);
    return this.catchUp(used ?? known);
  }

  /** The tool takes no context now, so the briefing goes with the next event that does. */
  compact(): undefined {
    this.notes.unclaim(BRIEFED);
  }

  async stop(): Promise<string | undefined> {
    const name = this.event.wasKeptGoing ? undefined : (await this.agent())?.agent_name;
    if (!name) return undefined;
    const { messages, attention } = await this.inbox(name, 'open');
    const pressing = [...attention, ...messages].filter(
      (mail) =>
        (mail.importance === 'urgent' || (mail.ack_required && mail.to.includes(name))) &&
        this.notes.claim(markOf('stopped', mail)),
    );
    this.announce(pressing);
    return pressing.length > 0 ? openMail(name, pressing) : undefined;
  }

  async end(): Promise<undefined> {
    this.notes.forget();
    const agent = await this.agent();
    if (agent) await this.endAgent(agent.agent_name);
  }

  private agent(): ReturnType<typeof agentOfSession> {
    return agentOfSession(this.call, this.event.sessionId);
  }

  private inbox(agent_name: string, status: InboxStatus): Promise<InboxAnswer> {
    return this.call('get_inbox', { agent_name, status });
  }

  private async endAgent(agent_name: string): Promise<void> {
    await this.call('end_session', { agent_name }).catch(ignoreUnknownProject);
  }

  /** Those of the messages that no hook has announced before. */
  private announce<Mail extends MessageHeader>(messages: Mail[]): Mail[] {
    return messages.filter((mail) => this.notes.claim(markOf('announced', mail)));
  }

  private remember(name: string): void {
    const names = [...new Set([...(this.notes.read()?.names ?? []), name])];
    const { client, event, project } = this;
    this.notes.write({ id: event.sessionId, program: client.program, project, names });
  }

  private async startAs(agent_name: string | undefined): Promise<StartAnswer> {
    const answer = await this.call('start_session', {
      agent_name,
      session_id: this.event.sessionId,
      program: this.client.program,
      model: textOf(this.event.model),
      idle_timeout_seconds: IDLE_TIMEOUT_SECONDS,
    });
    this.remember(answer.agent.agent_name);
    return answer;
  }

  /** The agent has taken a name of its own. The one it was given ends, unless it holds files. */
  private async rename(given: string | undefined, taken: string): Promise<void> {
    await this.startAs(taken);
    if (!given || isSameName(given, taken)) return;
    const { reservations } = await this.call('get_agent', { name: given });
    if (reservations.length === 0) await this.endAgent(given);
  }

  private async brief(): Promise<string> {
    try {
      const answer = await this.startAs(variable('AGENT_MAIL_AGENT'));
      this.announce([...answer.inbox.attention, ...answer.inbox.messages]);
      return briefing(answer);
    } catch (error) {
      this.notes.unclaim(BRIEFED);
      throw error;
    }
  }

  /** The briefing if the agent lacks it, as when the service was down at the start; else new mail. */
  private async catchUp(name: string | undefined): Promise<string | undefined> {
    if (this.notes.claim(BRIEFED)) return this.brief();
    if (!name) return undefined;
    const { messages, attention, counts } = await this.inbox(name, 'unread');
    const unread = [...attention, ...messages].filter(({ read_at }) => !read_at);
    const fresh = this.announce(unread);
    return fresh.length > 0 ? newMail(name, fresh, counts.unread) : undefined;
  }
}
