// The course of every hook: it records the event, acts on it, and adds what is waiting to be said.
import { lapse, STAYS_OUT, STAYS_OUT_FOR_AGENT } from '../../wording/hook-texts.js';
import { lines } from '../../wording/lines.js';
import { findCheckout } from '../checkout/checkout.js';
import type { Project } from '../checkout/project.js';
import type { Moment, Reply } from '../clients/adapter.js';
import { textOf } from '../clients/tool-input.js';
import { ensureWatcher } from '../session/background.js';
import { wordsOf } from '../session/callers.js';
import { showRemarks } from '../session/telling.rules.js';
import { isOwnPrompt } from '../session/waking.rules.js';
import { isUnreachable, messageOf, Refusal } from '../system/failure.js';
import { childrenOf } from '../system/processes.js';
import { digestOf } from '../system/short-digest.js';
import { warn } from '../system/terminal.js';
import { beforeTool, isAllowed } from './before-tool.js';
import { editOf, type Hook, hookIn, kindOfTool, type ProjectHook, reachesAgent } from './hook.js';
import { type HookFacts, stateOfLapse, tellOfLapse, tellOfRecovery } from './lapses.rules.js';
import { MOMENTS } from './moments.js';

/** The moments at which every client can show its person something. */
const SHOWS_REMARKS: Moment[] = ['start', 'prompt', 'afterTool', 'stop'];

type Called = Pick<Hook, 'client' | 'event' | 'actor'>;

const factsOf = (hook: Called): HookFacts => ({
  moment: hook.event.moment,
  reachesAgent: reachesAgent(hook),
  isSubagent: hook.actor.isSubagent,
});

const joined = (first: Reply, second: Reply): Reply => ({
  ...first,
  ...second,
  context: lines(first.context, second.context) || undefined,
  notice: lines(first.notice, second.notice) || undefined,
});

/** Records the event before the service is asked, as that may be down. The journal gets no word of a prompt or a command. */
function record(hook: Hook, { root }: Project): void {
  const { actor, client, event } = hook;
  const { moment, tool, cwd, isCompaction, prompt } = event;
  const isAutomatic =
    moment === 'prompt' && (event.isAutomatic || isOwnPrompt(actor.session, Date.now(), prompt));
  const command = moment === 'beforeTool' ? textOf(tool.input.command) : undefined;
  actor.append({
    type: 'hooked',
    moment,
    tool: kindOfTool(hook),
    words: command?.includes('agent-mail') ? wordsOf(command) : undefined,
    edit: editOf(hook),
    delegation: tool.name === client.adapter.delegatingTool ? digestOf(tool.input) : undefined,
    isCompaction: isCompaction || undefined,
    isAutomatic: isAutomatic || undefined,
  });
  const here = actor.isSubagent && moment !== 'beforeTool' ? findCheckout(cwd) : undefined;
  if (!root || !here || [root, ...actor.session.worktrees].includes(here.root)) return;
  if (here.commonDir === findCheckout(root)?.commonDir)
    actor.append({ type: 'worktree-seen', root: here.root });
}

/**
 * Records that a permission dialog opened or closed, for the watcher to report. The reply is empty, so the
 * client shows its dialog as usual.
 */
function recordDialog(hook: Hook): Reply {
  const { actor, client, event } = hook;
  if (event.moment === 'answered') actor.append({ type: 'dialog-closed' });
  else
    actor.append({
      type: 'dialog-opened',
      tool: kindOfTool(hook),
      hasUnknownOwner: client.adapter.dialogKinds && true,
      children: childrenOf(actor.session.process),
    });
  ensureWatcher(actor);
  return {};
}

async function recovery(hook: ProjectHook): Promise<Reply> {
  const { actor, call } = hook;
  const facts = factsOf(hook);
  const lapse = stateOfLapse(actor.session, actor.state, facts);
  const isOver =
    lapse === 'unknown'
      ? await actor.agent(call).then(
          () => true,
          () => false,
        )
      : lapse === 'over';
  return isOver
    ? actor.decide((session, _now, own) => tellOfRecovery(session, own, facts)).reply
    : {};
}

export async function respond(hook: Hook): Promise<Reply> {
  const { actor, event, project } = hook;
  const { moment } = event;
  if (moment === 'permitting') return { allows: isAllowed(hook) };
  if (!project) return moment === 'beforeTool' ? beforeTool(hook) : {};
  if (moment === 'asking' || moment === 'answered') return recordDialog(hook);
  record(hook, project);
  const inside = hookIn(hook, project);
  const own = await (moment === 'beforeTool' ? beforeTool(hook) : MOMENTS[moment](inside));
  const reply = joined(await recovery(inside), own);
  if (!SHOWS_REMARKS.includes(moment)) return reply;
  ensureWatcher(actor);
  if (actor.isSubagent) return reply;
  return joined(reply, { notice: lines(actor.decide(showRemarks).remarks) });
}

/** The reply of a hook that has met a fault. It allows the work. */
export function respondToFault(hook: Called, error: unknown): Reply {
  const why = messageOf(error);
  const kind = isUnreachable(error) && !(error instanceof Refusal) ? 'silence' : 'fault';
  const { reply } = hook.actor.decide((session, _now, own) =>
    tellOfLapse(session, own, factsOf(hook), { kind, why }),
  );
  // Not each time, because Gemini CLI shows a hook's stderr.
  if (reply.notice) warn(lapse(why));
  return reply;
}

/** Says once in a session that the user's install does not join the project that its checkout names. */
export function tellOfStayingOut(hook: Called): Reply {
  if (!factsOf(hook).reachesAgent) return {};
  const [notice] = hook.actor.main.firstTime('staying-out', [STAYS_OUT], () => 'project');
  return notice ? { notice, context: STAYS_OUT_FOR_AGENT } : {};
}
