import type { Activity } from '../../agents/agents.answers.js';
import { groupBy } from '../../common/collections.js';
import { addSeconds, type Instant, millisecondsBetween } from '../../common/time.js';
import { inBrief, type Notice } from '../../mail/notices.rules.js';
import { isInTurn } from '../../protocol/activity.js';
import type { Task } from '../tasks.answers.js';
import type { TaskOffer } from '../tasks.entities.js';
import { taskList } from '../tasks.rules.js';
import {
  addresseeOf,
  type ClaimableTask,
  type Claimer,
  GIVEN_UP_MINUTES,
  isHandedTo,
} from '../who-gets-a-task.rules.js';

/** After this long, a role's task that nobody has claimed is offered to another agent. */
const PATIENCE_MS = 60_000;

export type Offer = Omit<TaskOffer, 'project_id'>;
export type Worker = Claimer & {
  activity: Activity | null;
  activity_until?: Instant | null;
  has_claim: boolean;
};

export interface OfferFacts {
  /** The ready tasks that name an agent or a role. */
  ready: ClaimableTask[];
  workers: Worker[];
  offers: Offer[];
  now: Instant;
}

/**
 * An offer stands while its task stays ready and its agent running. One that was made during a turn
 * ends with the turn, so that the agent is woken after all.
 */
function stands(
  { task_id, agent_name, kind, offered_at }: Offer,
  { ready, workers }: OfferFacts,
): boolean {
  const task = ready.find(({ id }) => id === task_id);
  const worker = workers.find(({ name }) => name === agent_name);
  if (!task || !worker || offered_at < task.updated_at) return false;
  return kind !== 'working' || worker.activity !== 'wakeable';
}

const pendingOf = ({ name }: Worker, offers: Offer[]): Offer[] =>
  offers.filter(({ agent_name }) => agent_name === name);

/** An agent that has yet to take one task up hears only of those that came since. */
const isNews = (task: ClaimableTask, worker: Worker, offers: Offer[]): boolean =>
  pendingOf(worker, offers).every(({ offered_at }) => offered_at < task.updated_at);

const mayHearByName = ({ has_claim, activity }: Worker): boolean =>
  !has_claim || activity === 'wakeable';

const isFree = (worker: Worker, recent: Offer[]): boolean =>
  !worker.has_claim && !isInTurn(worker.activity) && pendingOf(worker, recent).length === 0;

/** Whom to tell of which ready task: the agent that it names, or one free agent of its role. */
export function makeOffers(facts: OfferFacts): { standing: Offer[]; fresh: Offer[] } {
  const { ready, now } = facts;
  const standing = facts.offers.filter((offer) => stands(offer, facts));
  const fresh: Offer[] = [];
  const isRecent = ({ offered_at }: Offer): boolean =>
    millisecondsBetween(offered_at, now) < PATIENCE_MS;
  const recent = standing.filter(isRecent);
  const workers = facts.workers.toSorted(
    (a, b) => Number(b.activity === 'wakeable') - Number(a.activity === 'wakeable'),
  );
  // Tasks by name go first, as a role's can go to another agent.
  for (const task of ready.toSorted((a, b) => Number(!addresseeOf(a)) - Number(!addresseeOf(b)))) {
    const own = standing.filter(({ task_id }) => task_id === task.id);
    if (own.some(isRecent)) continue;
    const worker = workers.find(
      (each) =>
        isHandedTo(task, each) &&
        !own.some(({ agent_name }) => agent_name === each.name) &&
        isNews(task, each, standing) &&
        (addresseeOf(task) ? mayHearByName(each) : isFree(each, [...recent, ...fresh])),
    );
    const kind = isInTurn(worker?.activity) ? 'working' : 'idle';
    if (worker) fresh.push({ task_id: task.id, agent_name: worker.name, kind, offered_at: now });
  }
  return { standing, fresh };
}

/**
 * When time alone may call for an offer: an earlier one has had its time, an agent is no longer passed over, or
 * its watcher has gone quiet.
 */
export function offerTimes({ ready, workers, offers, now }: OfferFacts): Instant[] {
  const times = [
    ...offers.map(({ offered_at }) => addSeconds(offered_at, PATIENCE_MS / 1000)),
    ...ready.flatMap(({ passed_over, updated_at }) =>
      passed_over.length > 0 ? addSeconds(updated_at, GIVEN_UP_MINUTES * 60) : [],
    ),
    ...workers.flatMap(({ activity_until }) => activity_until ?? []),
  ];
  return ready.length > 0 ? times.filter((at) => at > now) : [];
}

export function offerNotices(fresh: Offer[], tasks: Pick<Task, 'id' | 'subject'>[]): Notice[] {
  return [...groupBy(fresh, ({ agent_name }) => agent_name)].map(([to, own]) => {
    const offered = own.map(({ task_id }) => tasks.find(({ id }) => id === task_id)!);
    return {
      to,
      importance: 'high',
      subject: `A task is ready for you: ${inBrief(offered.map(({ subject }) => subject))}`,
      body_md: taskList(offered),
      advice: ['offered'],
      premises: offered.map(({ id }) => ({ kind: 'task_open', id })),
    };
  });
}
