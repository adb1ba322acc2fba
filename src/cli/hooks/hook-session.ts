import type { Agent } from '../../agents/agents.answers.js';
import { isSameName } from '../../common/text.js';
import { Actor, BRIEFED } from '../identity/actor.js';
import { endAgents } from '../identity/ending.js';
import { ignoreNotInService } from '../service/older-service.js';
import { quickCalls } from '../service/quick-call.js';
import { branchOf, findCheckout } from '../workspace/checkout.js';
import { worksIn } from '../workspace/place.js';
import type { Moment, Reply } from './adapter.js';
import { arrive, exportSessionId } from './arrival.js';
import { firstTime } from './mail-marks.js';
import { finishRenaming, followToolCall, leaveName } from './names-taken.js';
import { startAs } from './naming.js';
import { meetNeighbours, releaseTurn } from './turn-reservations.js';
import type { ProjectVisit } from './visit.js';
import { newMail, openMail, subagentBriefing } from './wording.js';

const LONGEST_HOOK_MS = 10_000;

/** What to do at each moment of a session, but before a tool. */
export class HookSession {
  private readonly actor: Actor;

  constructor(private readonly visit: ProjectVisit) {
    this.actor = visit.actor;
  }

  async start(): Promise<Reply> {
    const { visit, actor } = this;
    exportSessionId(visit);
    if (!visit.speaksForEvent()) return {};
    if (!actor.notes.claim(BRIEFED, 'start') && this.isBeingBriefedAt('prompt')) return {};
    const reply = await this.brief();
    if (!visit.event.isClear || !visit.client.adapter.dropsContextAfterClear) return reply;
    actor.notes.unclaim(BRIEFED);
    return { notice: reply.notice };
  }

  subagent(): Promise<Reply> {
    return this.catchUp();
  }

  prompt(): Promise<Reply> {
    return this.catchUp({ restarts: !this.actor.isSubagent });
  }

  async afterTool(): Promise<Reply> {
    const given = this.actor.notes.read()?.name;
    await followToolCall(this.visit);
    const reply = await this.catchUp();
    const taken = this.actor.notes.read()?.name;
    if (given && taken && !this.actor.isSubagent && !isSameName(given, taken))
      await leaveName(this.visit, given);
    return reply;
  }

  toolFailed(): Promise<Reply> {
    return this.catchUp();
  }

  /** The tool takes no context now, so the briefing goes with the next event that does. */
  compact(): Reply {
    this.actor.notes.unclaim(BRIEFED);
    return {};
  }

  async stop(): Promise<Reply> {
    const refusal = this.visit.event.wasKeptGoing ? undefined : await this.pressingMail();
    if (!refusal) await releaseTurn(this.visit);
    return { refusal };
  }

  async end(): Promise<Reply> {
    const { actor, event } = this.visit;
    const { session } = actor;
    if (actor.isSubagent || session.read()?.endedAt) return {};
    session.unclaim(BRIEFED);
    session.update({ endedAt: Date.now(), isCleared: event.isClear || undefined });
    await (event.isClear ? releaseTurn(this.visit) : endAgents(this.visit));
    return {};
  }

  private async pressingMail(): Promise<string | undefined> {
    const { actor, call } = this.visit;
    const name = (await actor.agent(call))?.agent_name;
    if (!name || this.isParents(name)) return undefined;
    const { messages, attention } = await call('get_inbox', { agent_name: name, status: 'open' });
    const open = [...attention, ...messages].filter(
      (mail) => mail.importance === 'urgent' || (mail.ack_required && mail.to.includes(name)),
    );
    const pressing = firstTime('stopped', actor, open);
    firstTime('announced', actor, pressing);
    return pressing.length > 0 ? openMail(name, pressing) : undefined;
  }

  /** Whether the hook that runs beside this one has taken the briefing on. */
  private isBeingBriefedAt(moment: Moment): boolean {
    const { notes } = this.actor;
    if (!this.visit.client.adapter.startsBesidePrompt) return false;
    return notes.textOf(BRIEFED) === moment && notes.ageOf(BRIEFED) < LONGEST_HOOK_MS;
  }

  /** Mail announced to a subagent would never reach the agent that it is for. */
  private isParents(name: string): boolean {
    return this.actor.isSubagent && isSameName(name, this.actor.session.read()?.name ?? '');
  }

  /** Keeps an agent's record right when it changes its branch, or goes to another worktree. */
  private async followMove({ agent_name, branch }: Agent): Promise<void> {
    const { actor, event, project } = this.visit;
    const [own, here] = [project.root, event.cwd].map((folder) =>
      folder ? findCheckout(folder) : undefined,
    );
    if (!own || own.root !== project.root) return;
    const now = !actor.isSubagent && here?.commonDir === own.commonDir ? here : own;
    if (now.root === own.root && branchOf(now) === branch) return;
    const moved = { ...project, root: now.root };
    await startAs(
      { ...this.visit, project: moved, call: quickCalls(this.visit.endpoint, moved) },
      agent_name,
    );
    actor.session.update({ project: moved });
    meetNeighbours(actor);
  }

  private async brief(): Promise<Reply> {
    const { actor, call } = this.visit;
    try {
      if (!actor.isSubagent) return await arrive(this.visit);
      const name = await new Actor(actor.sessionId).name(call);
      if (!name) return {};
      const pinned = await call('list_messages', { pinned: true }).catch(ignoreNotInService);
      return { context: subagentBriefing(name, pinned?.messages.reverse() ?? []) };
    } catch (error) {
      actor.notes.unclaim(BRIEFED);
      throw error;
    }
  }

  /** The briefing if the agent lacks it, as when the service was down at the start; else new mail. */
  private async catchUp({ restarts = false } = {}): Promise<Reply> {
    const { actor, call, event, project } = this.visit;
    await finishRenaming(this.visit);
    const agent = await actor.agent(call);
    const name = agent && !this.isParents(agent.agent_name) ? agent.agent_name : undefined;
    if (name) actor.remember(name, { goesBy: true });
    const hasEnded = !actor.isSubagent && actor.session.read()?.endedAt;
    const isGone = hasEnded || (restarts && (agent?.status ?? 'ended') === 'ended');
    if (isGone && !this.isBeingBriefedAt('start')) actor.notes.unclaim(BRIEFED);
    const hasTakenName = actor.isSubagent && name;
    if (actor.notes.claim(BRIEFED, event.moment) && !hasTakenName) return this.brief();
    if (!name) return {};
    if (agent!.status !== 'ended' && worksIn(agent!, project)) await this.followMove(agent!);
    const { messages, attention, counts } = await call('get_inbox', {
      agent_name: name,
      status: 'unread',
    });
    const unread = [...attention, ...messages].filter(({ read_at }) => !read_at);
    const fresh = firstTime('announced', actor, unread);
    return fresh.length > 0 ? { context: newMail(name, fresh, counts.unread) } : {};
  }
}
