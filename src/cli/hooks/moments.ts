// What a hook does at each moment of a session. The moment before a tool is in `before-tool.ts`.
import { appendFileSync } from 'node:fs';
import type { Agent } from '../../agents/agents.answers.js';
import { newMail, openMail, subagentBriefing } from '../../wording/briefing.js';
import { branchOf, checkoutWithRoot, findCheckout } from '../checkout/checkout.js';
import { worksIn } from '../checkout/place.js';
import type { Moment, Reply } from '../clients/adapter.js';
import type { Actor } from '../session/actor.js';
import { endAgents } from '../session/ending.js';
import { borrowsName } from '../session/identity.rules.js';
import { hasStarted } from '../session/session.state.js';
import { listSession } from '../session/sessions.js';
import { mailKey, takeBriefing } from '../session/telling.rules.js';
import { variable } from '../system/environment.js';
import { arrive } from './arrival.js';
import { type Hook, hookIn, type ProjectHook, reachesAgent } from './hook.js';
import { finishRenaming, followToolCall, leaveName, startAs } from './naming.js';
import { addSections, markShown } from './notices.js';
import { releaseTurn } from './turn-reservations.js';

/** Lets the guard and the command line know the session in the client's shell. */
function exportSessionId({ client, event }: Hook): void {
  const { shellScript } = client.variables;
  const file = shellScript && variable(shellScript);
  const quoted = `'${event.sessionId.replaceAll("'", "'\\''")}'`;
  if (file) appendFileSync(file, `\nexport AGENT_MAIL_SESSION_ID=${quoted}\n`);
}

async function briefSubagent({ actor, call }: ProjectHook): Promise<Reply> {
  const name = await actor.main.name(call);
  if (!name) return {};
  const { messages } = await call('list_messages', { pinned: true });
  return { context: subagentBriefing(name, messages.reverse()) };
}

/** Undefined if the agent needs no briefing, or another hook gives it. */
async function brief(hook: ProjectHook, isDue: boolean): Promise<Reply | undefined> {
  const { actor, client, event } = hook;
  const { startsBesidePrompt } = client.adapter;
  const begunAt = Date.now() - process.uptime() * 1000;
  const briefer = { moment: event.moment, begunAt, isDue, startsBesidePrompt };
  const { events } = actor.decide((_session, now, own) => takeBriefing(own, now, briefer));
  if (events.length === 0) return undefined;
  try {
    const reply = await (actor.isSubagent ? briefSubagent : arrive)(hook);
    if (reachesAgent(hook)) {
      actor.append({ type: 'briefing-given' });
      return reply;
    }
    actor.append({ type: 'briefing-lost' });
    return { notice: reply.notice };
  } catch (error) {
    actor.append({ type: 'briefing-lost' });
    throw error;
  }
}

/** The name whose mail the actor hears. Its session's mail, told to a subagent, would never reach the session. */
const mailboxOf = ({ session, isSubagent }: Actor, agent: Agent | undefined): string | undefined =>
  agent && !borrowsName(session, isSubagent, agent.agent_name) ? agent.agent_name : undefined;

/** Keeps an agent's record right when it changes its branch, or goes to another worktree. */
async function followMove(hook: ProjectHook, { agent_name, branch }: Agent): Promise<void> {
  const { actor, event, project } = hook;
  const own = checkoutWithRoot(project.root);
  if (!own) return;
  const here = findCheckout(event.cwd);
  const now = !actor.isSubagent && here?.commonDir === own.commonDir ? here : own;
  if (now.root === own.root && branchOf(now) === branch) return;
  const moved = { ...project, root: now.root };
  await startAs(hookIn(hook, moved), agent_name);
  if (!hasStarted(actor.session)) return;
  actor.append({ type: 'moved', project: moved });
  listSession(actor.sessionId);
}

/** The briefing if the agent lacks it, as when the service was down at the start; else new mail. */
async function catchUp(hook: ProjectHook): Promise<Reply> {
  const { actor, call, event, project } = hook;
  await finishRenaming(hook);
  const agent = await actor.agent(call);
  const name = mailboxOf(actor, agent);
  if (name && name !== actor.state.name) actor.append({ type: 'named', name });
  const isRunning = agent !== undefined && agent.status !== 'ended';
  const isGone = actor.session.end !== undefined || (event.moment === 'prompt' && !isRunning);
  const briefing =
    actor.isSubagent && name ? undefined : await brief(hook, isGone && !actor.isSubagent);
  if (briefing || !name) return briefing ?? {};
  if (isRunning && worksIn(agent, project)) await followMove(hook, agent);
  if (!reachesAgent(hook)) return {};
  const { messages, attention, counts } = await call('get_inbox', {
    agent_name: name,
    status: 'unread',
  });
  const unread = [...attention, ...messages].filter(({ read_at }) => !read_at);
  const fresh = actor.firstTime('new-mail', unread, mailKey);
  if (fresh.length === 0) return {};
  await addSections(hook, name, fresh);
  const context = newMail(name, fresh, counts.unread);
  await markShown(hook, name, fresh, context);
  return { context };
}

async function start(hook: ProjectHook): Promise<Reply> {
  exportSessionId(hook);
  return (hook.isToAnswer() && (await brief(hook, true))) || {};
}

async function afterTool(hook: ProjectHook): Promise<Reply> {
  const given = hook.actor.state.name;
  await followToolCall(hook);
  const reply = await catchUp(hook);
  await leaveName(hook, given);
  return reply;
}

/** The client takes no context now, so the briefing goes with the next event that does. */
function compact({ actor }: ProjectHook): Reply {
  actor.append({ type: 'briefing-lost' });
  return {};
}

/** What keeps a stopping agent going: once each, mail that is urgent or awaits its ack. */
async function pressingMail({ actor, call }: ProjectHook): Promise<string | undefined> {
  const name = mailboxOf(actor, await actor.agent(call));
  if (!name) return undefined;
  const { messages, attention } = await call('get_inbox', { agent_name: name, status: 'open' });
  const open = [...attention, ...messages].filter(
    (mail) => mail.importance === 'urgent' || (mail.ack_required && mail.to.includes(name)),
  );
  const pressing = actor.firstTime('mail-at-stop', open, mailKey);
  actor.firstTime('new-mail', pressing, mailKey);
  return pressing.length > 0 ? openMail(name, pressing) : undefined;
}

async function stop(hook: ProjectHook): Promise<Reply> {
  const refusal = hook.event.wasKeptGoing ? undefined : await pressingMail(hook);
  if (refusal) hook.actor.append({ type: 'kept-going' });
  else await releaseTurn(hook);
  return { refusal };
}

async function end(hook: ProjectHook): Promise<Reply> {
  const { actor, event } = hook;
  const ended = { type: 'ended', cause: event.isClear ? 'clear' : 'exit' } as const;
  if (!actor.isSubagent && actor.appendIf((session) => !session.end, ended))
    await (event.isClear ? releaseTurn(hook) : endAgents(hook));
  return {};
}

export const MOMENTS: Record<
  Exclude<Moment, 'beforeTool' | 'permitting' | 'asking' | 'answered'>,
  (hook: ProjectHook) => Promise<Reply> | Reply
> = {
  start,
  subagent: catchUp,
  prompt: catchUp,
  afterTool,
  toolFailed: catchUp,
  compact,
  stop,
  end,
};
