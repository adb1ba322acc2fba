import { excerpt, few, quote } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import { describeOverlap, type FoundConflict } from '../../files/conflicts/conflicts.rules.js';
import type { NotHeld } from '../../files/files.answers.js';
import type { ReserveRequest } from '../../files/reserving/reserving.rules.js';
import type { Problem } from '../../protocol/problem.js';
import type { TaskEvent } from '../tasks.events.js';
import { stateInWords, type StoredTask, taskUnavailable } from '../tasks.rules.js';
import type { Link } from '../waiting/chains.queries.js';
import { admits, type ClaimableTask, type Claimer, pathsWanted } from '../who-gets-a-task.rules.js';

/** Throws unless the agent could claim the task by waiting. */
export function requireClaimable(task: StoredTask, agent: Claimer): void {
  const { id, state, to, role, kept_for, author } = task;
  if (state !== 'open') throw taskUnavailable(id, `${stateInWords(task)}.`);
  if (admits(task, agent)) return;
  if (kept_for)
    throw taskUnavailable(id, `is kept for ${kept_for}, to whom a review has sent it back.`);
  if (author === agent.name)
    throw taskUnavailable(id, `reviews your own work, task ${task.reviews}.`);
  if (to !== null && to !== agent.name) throw taskUnavailable(id, `is for ${to}.`);
  throw taskUnavailable(
    id,
    `is for the role ${quote(role!)}, which you have not.`,
    'If that role is yours, start your session again with it in roles.',
  );
}

export const notReady = (id: number, why: string): Problem =>
  taskUnavailable(
    id,
    `is not ready. ${why}`,
    'Repeat with wait, or leave task_id out for the next task that is ready.',
  );

export function whyHeld(conflicts: FoundConflict[] | undefined): string {
  if (!conflicts) return 'Its paths are too intricate to compare with what is held.';
  return conflicts[0]
    ? describeOverlap(conflicts[0])
    : 'An agent that waited for its paths is getting them.';
}

export function whyBlocked(awaited: Link[]): string {
  const more = awaited.length > 1 ? `, and ${awaited.length - 1} more that are not done` : '';
  return `It comes after task ${awaited[0]!.id}, which ${stateInWords(awaited[0]!)}${more}.`;
}

export function lostPaths(notHeld: NotHeld[]): Warning[] {
  if (notHeld.length === 0) return [];
  const paths = notHeld.map(({ path }) => path);
  const detail = `You no longer hold ${few(paths.map(quote), 1)}. Reserve that before you edit it.`;
  return [{ code: 'paths_not_held', detail }];
}

export const claiming = (task_id: number, agent_name: string): TaskEvent => ({
  type: 'task.claimed',
  agent_name,
  data: { task_id, agent_name },
});

export const reserveFor = (task: ClaimableTask, agent_name: string): ReserveRequest => ({
  ...pathsWanted(task, agent_name),
  reason: `Task ${task.id}: ${excerpt(task.subject, 200)}`,
  ttl_seconds: 0,
  task_id: task.id,
});
