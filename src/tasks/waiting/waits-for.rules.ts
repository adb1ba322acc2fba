import { groupBy } from '../../common/collections.js';
import type { FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import type { WaitsFor } from '../tasks.answers.js';
import type { TaskRecord } from '../tasks.entities.js';
import { isLost } from '../tasks.rules.js';
import {
  addresseeOf,
  admits,
  type ClaimableTask,
  type Claimer,
  isHandedTo,
} from '../who-gets-a-task.rules.js';
import type { Link } from './chains.queries.js';

/** Of each kind. */
const MOST_LISTED = 20;

/** What decides whether an open task is ready. */
export type Waiting = ClaimableTask & Pick<TaskRecord, 'state' | 'is_blocked'>;

/** The tasks that wait, perhaps through others, for one that will not be done. */
export function strandedAmong(links: Link[]): Set<number> {
  const byAwaited = groupBy(links, ({ id }) => id);
  const stranded = new Set(links.filter(isLost).map(({ awaited_by }) => awaited_by));
  for (const id of stranded)
    for (const { awaited_by } of byAwaited.get(id) ?? []) stranded.add(awaited_by);
  return stranded;
}

export const waitsForTasks = (links: Link[] = []): WaitsFor[] =>
  links
    .slice(0, MOST_LISTED)
    .map(({ id, state, agent_name }) => ({ kind: 'task', task_id: id, state, agent_name }));

/** One for each holder. `conflicts` is undefined if the paths are too intricate to compare. */
export function waitsForPaths(
  { paths }: ClaimableTask,
  conflicts: FoundConflict[] | undefined,
): WaitsFor[] {
  if (!conflicts) return [{ kind: 'paths', path: paths[0]!, holder: null }];
  return [...groupBy(conflicts, ({ reservation }) => reservation.agent_name)]
    .slice(0, MOST_LISTED)
    .map(([holder, [first]]) => ({ kind: 'paths', path: first!.path, holder }));
}

/**
 * The agent or role that the task waits for. Empty if one of `agents` may take it. A task for anyone waits for
 * no agent, unless `isForThem` asks about one claimer.
 */
export function waitsForAgent(
  task: ClaimableTask,
  agents: Claimer[],
  isForThem = false,
): WaitsFor[] {
  const [name, { role }] = [addresseeOf(task), task];
  const admitted = agents.filter((agent) => admits(task, agent));
  if (admitted.some((agent) => !isForThem || isHandedTo(task, agent))) return [];
  const other_than =
    admitted[0]?.name ?? agents.find((agent) => admits({ ...task, author: null }, agent))?.name;
  if (name && !other_than && !agents.some((agent) => agent.name === name))
    return [{ kind: 'agent', agent_name: name }];
  if (role && !name) return [{ kind: 'role', role, ...(other_than && { other_than }) }];
  if (role && !other_than) return [{ kind: 'role', role }];
  return name || isForThem ? [{ kind: 'agent', agent_name: name, other_than }] : [];
}
