import { listRoster, type Roster } from '../../agents/agents.queries.js';
import { groupBy } from '../../common/collections.js';
import { conflictsOf } from '../../files/conflicts/conflicts.rules.js';
import { ifAffordable } from '../../files/patterns/work-budget.js';
import {
  findNearbyReservations,
  type NearbyReservation,
} from '../../files/reservations/nearby.queries.js';
import { paced } from '../../store/paced.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import type { ListedTask, Task } from '../tasks.answers.js';
import { patternsOf, shown, type StoredTask } from '../tasks.rules.js';
import {
  addresseeOf,
  audienceOf,
  type Claimer,
  EVERY_AGENT,
  pathsWanted,
} from '../who-gets-a-task.rules.js';
import { findLinks } from './chains.queries.js';
import {
  strandedAmong,
  type Waiting,
  waitsForAgent,
  waitsForPaths,
  waitsForTasks,
} from './waits-for.rules.js';

export type Standing = Required<Pick<Task, 'waits_for' | 'stranded'>>;

/** What the caller has read already. With `claimer`, a task also waits if it is not for that agent. */
interface Known {
  live?: NearbyReservation[];
  roster?: Roster;
  claimer?: Claimer;
}

/** What each of the open tasks among these waits for, by its id. It takes one round trip at most. */
export async function findWaits(
  db: Queryable,
  projectId: number,
  tasks: Waiting[],
  { claimer, ...known }: Known = {},
): Promise<Map<number, Standing>> {
  const open = tasks.filter(({ state }) => state === 'open');
  const blocked = open.filter(({ is_blocked }) => is_blocked).map(({ id }) => id);
  const patterns = open.flatMap(patternsOf);
  const isAddressed = !claimer && open.some((task) => audienceOf(task) !== EVERY_AGENT);
  const [links, live, roster] = await together([
    blocked.length > 0 ? findLinks(db, projectId, blocked) : [],
    known.live ??
      (patterns.length > 0 ? findNearbyReservations(db, projectId, patterns, 'live') : []),
    known.roster ?? (isAddressed ? listRoster(db, projectId) : []),
  ]);
  const [stranded, awaited] = [strandedAmong(links), groupBy(links, (link) => link.awaited_by)];
  const agents = claimer ? [claimer] : roster.filter(({ state }) => state === 'started');
  const standings = new Map<number, Standing>();
  for await (const task of paced(db, open)) {
    const request = pathsWanted(task, addresseeOf(task) ?? claimer?.name ?? '');
    const waits_for = [
      ...waitsForTasks(awaited.get(task.id)),
      ...waitsForPaths(task, await ifAffordable(() => conflictsOf(request, live))),
      ...waitsForAgent(task, agents, claimer !== undefined),
    ];
    standings.set(task.id, { waits_for, stranded: stranded.has(task.id) });
  }
  return standings;
}

/** The tasks as an answer gives them. */
export async function withWaits<Stored extends StoredTask>(
  db: Queryable,
  projectId: number,
  tasks: Stored[],
  known?: Known,
): Promise<ListedTask[]> {
  const standings = await findWaits(db, projectId, tasks, known);
  return tasks.map((task) => ({ ...shown(task), ...standings.get(task.id) }));
}
