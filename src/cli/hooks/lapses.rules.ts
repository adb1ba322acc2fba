// What the agent and its person are told when protection lapses, and when it is back.
import {
  lapse,
  lapseForAgent,
  notTakenBack,
  RECOVERY,
  RECOVERY_FOR_AGENT,
} from '../../wording/hook-texts.js';
import { lines } from '../../wording/lines.js';
import type { Moment, Reply } from '../clients/adapter.js';
import type { ActorState, LapseKind, SessionEvent } from '../session/session.events.js';
import type { SessionState } from '../session/session.state.js';
import { tellOnce } from '../session/telling.rules.js';
import type { Decision } from '../system/journal.js';

export interface HookFacts {
  moment: Moment;
  /** Whether the client passes text on to the agent now. */
  reachesAgent: boolean;
  isSubagent: boolean;
}

type Telling = Decision<SessionEvent> & { reply: Reply };

/** Says once that nothing is checked. The watcher checks afterwards what is edited meanwhile. */
export function tellOfLapse(
  session: SessionState,
  actor: ActorState,
  { moment, reachesAgent, isSubagent }: HookFacts,
  { kind, why }: { kind: LapseKind; why: string },
): Telling {
  const toPerson = moment !== 'end' && !session.personsLapse;
  const toAgent = reachesAgent && !actor.agentsLapse;
  // A resumed agent remembers its tasks as its own, and only a start could claim them again.
  const { reopened = [] } = (reachesAgent && !isSubagent && session.lost) || {};
  const loss = tellOnce(actor, 'lost-tasks', reopened.slice(0, 1), () => `${session.startedAt}`);
  const events = [...loss.events];
  if (toPerson) events.push({ type: 'person-told-of-lapse', kind });
  if (toAgent) events.push({ type: 'agent-told-of-lapse', kind });
  const context = lines(
    toAgent && lapseForAgent(why),
    loss.fresh.length > 0 && notTakenBack(reopened),
  );
  return {
    events,
    reply: {
      notice: toPerson ? `agent-mail: ${lapse(why)}` : undefined,
      context: context || undefined,
    },
  };
}

/**
 * What a hook that met no fault shows of the last lapse. Most hooks before a tool ask the service
 * nothing, so after a silence it is `unknown` until that has been asked.
 */
export function stateOfLapse(
  session: SessionState,
  actor: ActorState,
  { moment }: HookFacts,
): 'over' | 'unknown' | undefined {
  const kind = session.personsLapse ?? actor.agentsLapse;
  if (!kind || moment === 'end' || moment === 'compact') return undefined;
  if (kind === 'silence') return 'unknown';
  return ['start', 'prompt', 'afterTool'].includes(moment) ? 'over' : undefined;
}

/** Says once that protection is back. */
export function tellOfRecovery(
  { personsLapse }: SessionState,
  { agentsLapse }: ActorState,
  { reachesAgent }: HookFacts,
): Telling {
  const toAgent = reachesAgent ? agentsLapse : undefined;
  const events: SessionEvent[] = [];
  if (personsLapse) events.push({ type: 'person-told-of-recovery' });
  if (toAgent) events.push({ type: 'agent-told-of-recovery' });
  return {
    events,
    reply: { notice: personsLapse && RECOVERY, context: toAgent && RECOVERY_FOR_AGENT },
  };
}
