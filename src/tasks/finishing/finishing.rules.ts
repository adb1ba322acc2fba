import { groupBy, unique } from '../../common/collections.js';
import type { Warning } from '../../core/shapes.js';
import type { Reservation } from '../../files/files.answers.js';
import type { ReservationEvent } from '../../files/files.events.js';
import { patternOf } from '../../files/patterns/pattern.js';
import { release } from '../../files/releasing/releasing.rules.js';
import { inBrief, type Notice } from '../../mail/notices.rules.js';
import type { Importance } from '../../protocol/importance.js';
import { Problem } from '../../protocol/problem.js';
import type { TaskRecord } from '../tasks.entities.js';
import type { CodeLocation, TaskEvent } from '../tasks.events.js';
import type { FinishTaskInput } from '../tasks.inputs.js';
import {
  patternsOf,
  requireAsSeen,
  stateInWords,
  type StoredTask,
  taskList,
  type TaskTitle,
  taskUnavailable,
} from '../tasks.rules.js';
import { requeued } from '../who-gets-a-task.rules.js';

/**
 * The claimer finishes; the creator may also cancel or reopen, and so may anyone by force. Gives
 * false for a repeat, which does nothing.
 */
export function isChange(
  task: StoredTask,
  by: string,
  { state, force, updated_at }: FinishTaskInput,
): boolean {
  const { id, created_by, agent_name } = task;
  const mayUndo = force === true || by === created_by;
  if (task.state === state && (mayUndo || by === agent_name)) return false;
  requireAsSeen(task, updated_at);
  if (state === 'cancelled' && task.reviews && !mayUndo)
    throw new Problem(
      'not_holder',
      `Task ${id} is a review, and cancelling it would let the work go on unreviewed.`,
      {
        hint: `Give a verdict, or give it back. Its creator, ${created_by}, may cancel it.`,
      },
    );
  if (task.state === 'claimed' && agent_name === by) return true;
  if (!mayUndo || state === 'done' || state === 'failed')
    throw new Problem(
      'not_holder',
      `Task ${id} ${stateInWords(task)}, so it is not yours to finish.`,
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

export function unsent(task: StoredTask, body: string): Warning[] {
  const detail = `Task ${task.id} ${stateInWords(task)} already, so nothing was mailed. To add something, write in the thread ${task.thread_id}.`;
  return body === '' ? [] : [{ code: 'not_sent', detail }];
}

export function finishing(
  task: StoredTask,
  by: string,
  { state, verdict }: FinishTaskInput,
  work: CodeLocation,
): TaskEvent {
  const { id: task_id, agent_name } = task;
  if (state !== 'open') {
    const judged = verdict && { verdict, reviews: task.reviews! };
    return {
      type: 'task.finished',
      agent_name: by,
      data: { task_id, state, agent_name, work, ...judged },
    };
  }
  const turn = requeued(task, {
    given_up_by: task.state === 'claimed' && by === agent_name ? by : null,
  });
  return {
    type: 'task.reopened',
    agent_name: by,
    data: { task_id, cause: 'requested', work, turn },
  };
}

/**
 * Releases a claim's reservations. One that another of the claimer's tasks needs passes to that task. `reason`
 * is recorded only when someone other than the claimer ends the claim.
 */
export function endClaim(
  held: Reservation[],
  otherClaims: Pick<TaskRecord, 'id' | 'paths' | 'files' | 'exclusive'>[],
  by: string,
  reason: string,
): { events: ReservationEvent[]; released: Reservation[] } {
  const neededBy = new Map(
    otherClaims
      .toSorted((a, b) => Number(a.exclusive) - Number(b.exclusive))
      .flatMap((task) => patternsOf(task).map(({ key }) => [key, task] as const)),
  );
  const heirOf = (reservation: Reservation): (typeof otherClaims)[number] | undefined =>
    neededBy.get(patternOf(reservation).key);
  const released = held.filter((reservation) => !heirOf(reservation));
  const passed = held.filter(heirOf).map((reservation): ReservationEvent => {
    const heir = heirOf(reservation)!;
    const terms = {
      task_id: heir.id,
      reason: `Task ${heir.id}`,
      exclusive: reservation.exclusive && heir.exclusive,
    };
    return {
      type: 'reservation.renewed',
      agent_name: by,
      data: { reservation: { ...reservation, ...terms } },
    };
  });
  const isOwn = released.every(({ agent_name }) => agent_name === by);
  const ended = isOwn
    ? release(released, by, 'requested')
    : release(released, by, 'forced', reason);
  return { events: [...ended, ...passed], released };
}

/** The other parties, of whom the author of reviewed work is one. If there are none, words that were given are kept as mail to oneself. */
export function reportRecipients(
  task: StoredTask,
  by: string,
  { body_md }: FinishTaskInput,
  author?: string | null,
): string[] {
  const parties = [
    task.created_by,
    task.state === 'claimed' ? task.agent_name! : [],
    author ?? [],
  ].flat();
  const others = unique(parties).filter((name) => name !== by);
  return others.length === 0 && body_md ? [by] : others;
}

/** Waking spends tokens, so of the tasks that go well only a creator's last one wakes it. */
export function reportImportance(
  { state, verdict }: FinishTaskInput,
  isToSelf: boolean,
  isLast: boolean,
): Importance {
  return !isToSelf && (state !== 'done' || verdict || isLast) ? 'high' : 'normal';
}

export function strandedNotices(task: StoredTask, later: TaskTitle[]): Notice[] {
  return [...groupBy(later, ({ created_by }) => created_by)].map(([to, own]) => ({
    to,
    importance: 'high',
    subject: `Stranded, as task ${task.id} ${stateInWords(task)}: ${inBrief(own.map(({ subject }) => subject))}`,
    body_md: `These cannot start until task ${task.id}, which ${task.created_by} created, is done:\n\n${taskList(own)}`,
    advice: ['stranded'],
    premises: own.map(({ id }) => ({ kind: 'task_stranded', id, name: String(task.id) })),
  }));
}
