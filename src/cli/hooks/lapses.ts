import { isUnreachable, messageOf, Refusal } from '../failure.js';
import { warn } from '../output/text.js';
import { UNCHECKED } from '../identity/actor.js';
import { quickCalls } from '../service/quick-call.js';
import type { Reply } from './adapter.js';
import type { Visit } from './visit.js';
import {
  lapse,
  lapseForAgent,
  notTakenBack,
  RECOVERY,
  RECOVERY_FOR_AGENT,
  STAYS_OUT,
} from './wording.js';

/** The agent and the person each have their own, as not every event can reach both. */
const AGENT_TOLD = 'lapse-told-to-agent';
const PERSON_TOLD = 'lapse-told-to-person';
const LOSS_TOLD = 'loss-told-';
const STAYING_OUT_TOLD = 'staying-out-told';
const SILENT = 'silent';

type Telling = Pick<Visit, 'client' | 'event' | 'actor'>;

const reachesAgent = ({ client, event }: Telling): boolean =>
  client.adapter.takesContext.includes(event.moment);

/** A resumed agent remembers its tasks as its own, and only a start could claim them again. */
function lossOf({ actor: { session, isSubagent } }: Telling): string | false {
  const { reopened = [], startedAt } = session.read() ?? {};
  const isNews = !isSubagent && reopened.length > 0 && session.claim(LOSS_TOLD + startedAt);
  return isNews && notTakenBack(reopened);
}

/** Says once that nothing is checked. The watcher checks afterwards what is edited meanwhile. */
export function tellOfLapse(visit: Telling, error: unknown): Reply {
  const { actor, client, event } = visit;
  const why = messageOf(error);
  const kind = isUnreachable(error) && !(error instanceof Refusal) ? SILENT : '';
  if (event.moment === 'beforeTool' && client.adapter.editTools.includes(event.tool.name))
    actor.notes.touch(UNCHECKED);
  const isNews = event.moment !== 'end' && actor.session.claim(PERSON_TOLD, kind);
  // Not each time, because Gemini CLI shows a hook's stderr.
  if (isNews) warn(lapse(why));
  const news = reachesAgent(visit)
    ? [actor.notes.claim(AGENT_TOLD, kind) && lapseForAgent(why), lossOf(visit)]
    : [];
  return {
    notice: isNews ? `agent-mail: ${lapse(why)}` : undefined,
    context: news.filter(Boolean).join('\n') || undefined,
  };
}

/** Says once in a session that the user's install does not join the project that its checkout names. */
export function tellOfStayingOut(visit: Telling): Reply {
  if (!reachesAgent(visit) || !visit.actor.session.claim(STAYING_OUT_TOLD)) return {};
  return { notice: STAYS_OUT, context: `${STAYS_OUT} Tell your user, and leave that to them.` };
}

/** Whether a hook that met no fault shows that the last one is over. Most before a tool ask nothing. */
async function isOver(visit: Visit, kind: string): Promise<boolean> {
  const { actor, endpoint, event, project } = visit;
  if (!project || event.moment === 'end' || event.moment === 'compact') return false;
  if (kind !== SILENT) return ['start', 'prompt', 'afterTool'].includes(event.moment);
  await actor.agent(quickCalls(endpoint, project));
  return true;
}

/** Adds to a reply, once, that protection is back. */
export async function withRecovery(visit: Visit, reply: Reply): Promise<Reply> {
  const { notes, session } = visit.actor;
  const kind = session.textOf(PERSON_TOLD) ?? notes.textOf(AGENT_TOLD);
  if (kind === undefined || !(await isOver(visit, kind).catch(() => false))) return reply;
  const before = (news: string | false, text: string | undefined): string | undefined =>
    [news, text].filter(Boolean).join('\n') || undefined;
  return {
    ...reply,
    notice: before(session.unclaim(PERSON_TOLD) && RECOVERY, reply.notice),
    context: before(
      reachesAgent(visit) && notes.unclaim(AGENT_TOLD) && RECOVERY_FOR_AGENT,
      reply.context,
    ),
  };
}
