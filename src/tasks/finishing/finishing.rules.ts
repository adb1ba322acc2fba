import { groupBy, unique } from '../../common/collections.js';
import { excerpt } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import type { Reservation } from '../../files/files.answers.js';
import type { ReservationEvent } from '../../files/files.events.js';
import { patternOf } from '../../files/patterns/pattern.js';
import { release } from '../../files/releasing/releasing.rules.js';
import { inBrief, requireRoomFor, whereItIs, type Notice } from '../../mail/notices.rules.js';
import type { Importance } from '../../protocol/importance.js';
import { LIMITS } from '../../protocol/limits.js';
import { Problem } from '../../protocol/problem.js';
import { taskUnavailable } from '../claiming/claiming.rules.js';
import type { Task } from '../tasks.answers.js';
import type { TaskRecord } from '../tasks.entities.js';
import type { TaskEvent } from '../tasks.events.js';
import type { FinishTaskInput } from '../tasks.inputs.js';
import { patternsOf, standingOf, taskList, type TaskTitle } from '../tasks.rules.js';

type Outcome = FinishTaskInput['state'];

/**
 * The claimer finishes; the creator may also cancel or reopen, and so may anyone by force. Gives
 * false for a repeat, which does nothing.
 */
export function isChange(
  task: Task,
  by: string,
  { state, force, updated_at = task.updated_at }: FinishTaskInput,
): boolean {
  const { id, created_by, agent_name } = task;
  const mayUndo = force === true || by === created_by;
  if (task.state === state && (mayUndo || by === agent_name)) return false;
  if (updated_at !== task.updated_at)
    throw taskUnavailable(
      id,
      `has changed meanwhile, and ${standingOf(task)}.`,
      'Look at it again.',
    );
  if (task.state === 'claimed' && agent_name === by) return true;
  if (!mayUndo || state === 'done' || state === 'failed')
    throw new Problem(
      'not_holder',
      `Task ${id} ${standingOf(task)}, so it is not yours to finish.`,
      {
        hint: `${task.state === 'open' ? 'Claim it first. ' : ''}Its creator, ${created_by}, may cancel or reopen it.`,
      },
    );
  if (task.state === 'done' && state === 'cancelled')
    throw taskUnavailable(
      id,
      'is done, so it cannot be cancelled.',
      'Reopen it if it must be done again.',
    );
  return true;
}

export function unsent(task: Task, body: string): Warning[] {
  const detail = `Task ${task.id} ${standingOf(task)} already, so nothing was mailed. To add something, write in the thread ${task.thread_id}.`;
  return body === '' ? [] : [{ code: 'not_sent', detail }];
}

export function finishing(
  { id: task_id, agent_name }: Task,
  by: string,
  state: Outcome,
): TaskEvent {
  return state === 'open'
    ? { type: 'task.reopened', agent_name: by, data: { task_id, cause: 'requested' } }
    : { type: 'task.finished', agent_name: by, data: { task_id, state, agent_name } };
}

/** Releases a claim's reservations. One that another of the claimer's tasks needs passes to that task. `reason` is for another's claim. */
export function endClaim(
  held: Reservation[],
  otherClaims: Pick<TaskRecord, 'id' | 'paths' | 'files'>[],
  by: string,
  reason: string,
): { events: ReservationEvent[]; released: Reservation[] } {
  const neededBy = new Map(
    otherClaims.flatMap((task) => patternsOf(task).map(({ key }) => [key, task.id] as const)),
  );
  const heirOf = (reservation: Reservation): number | undefined =>
    neededBy.get(patternOf(reservation).key);
  const released = held.filter((reservation) => !heirOf(reservation));
  const passed = held.filter(heirOf).map((reservation): ReservationEvent => {
    const task_id = heirOf(reservation);
    return {
      type: 'reservation.renewed',
      agent_name: by,
      data: { reservation: { ...reservation, task_id, reason: `Task ${task_id}` } },
    };
  });
  const isOwn = released.every(({ agent_name }) => agent_name === by);
  const ended = isOwn
    ? release(released, by, 'requested')
    : release(released, by, 'forced', reason);
  return { events: [...ended, ...passed], released };
}

export const reportSubject = (
  { id, subject }: Pick<Task, 'id' | 'subject'>,
  state: Outcome,
): string =>
  excerpt(
    `Task ${id} ${standingOf({ state, agent_name: null })}${state === 'open' ? ' again' : ''}: ${subject}`,
    LIMITS.lineCharacters,
  );

export function reportBody(input: FinishTaskInput): string {
  const body = [input.body_md, ...whereItIs(input)].filter(Boolean).join('\n\n');
  return requireRoomFor('the branch and commit', body);
}

/** The other parties. If there are none, words that were given are kept as mail to oneself. */
export function reportRecipients(task: Task, by: string, body: string): string[] {
  const parties = [task.created_by, ...(task.state === 'claimed' ? [task.agent_name!] : [])];
  const others = unique(parties).filter((name) => name !== by);
  return others.length === 0 && body !== '' ? [by] : others;
}

/** Waking spends tokens, so of the tasks that go well only a creator's last one wakes it. */
export function reportImportance(state: Outcome, isToSelf: boolean, isLast: boolean): Importance {
  return !isToSelf && (state !== 'done' || isLast) ? 'high' : 'normal';
}

export function strandedNotices(task: Task, later: TaskTitle[]): Notice[] {
  return [...groupBy(later, ({ created_by }) => created_by)].map(([to, own]) => ({
    to,
    importance: 'high',
    subject: `Stranded, as task ${task.id} ${standingOf(task)}: ${inBrief(own.map(({ subject }) => subject))}`,
    body_md: `These cannot start until task ${task.id}, which ${task.created_by} created, is done:\n\n${taskList(own)}`,
    advice: ['stranded'],
    premises: own.map(({ id }) => ({ kind: 'task_stranded', id, name: String(task.id) })),
  }));
}
