import { LIMITS } from '../protocol/limits.js';
import { computed, literal, type Queryable, select, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { isDoneAndCommitted, isUnlanded } from '../tasks/outcomes/outcomes.queries.js';
import { isPending } from '../tasks/pending-review.queries.js';
import { OutcomeRecord, TaskRecord } from '../tasks/tasks.entities.js';
import { inState, lastFinishOf, taskById } from '../tasks/tasks.queries.js';
import type { TaskWork } from './landings.answers.js';

// The tasks whose work a landing may have.

const task = tableOf(TaskRecord, 'task');
const outcome = tableOf(OutcomeRecord, 'outcome');

/** Finished work that has not landed, also if it was sent back since; other attempts at work that has a pending review; and the claimed tasks. */
export function listWork(db: Queryable, projectId: number): Promise<TaskWork[]> {
  const isDone = isDoneAndCommitted(outcome);
  const attempt = computed<TaskWork>`
    ${outcome.task_id}, ${outcome.branch}, ${outcome.commit}, ${outcome.agent_name}, ${isDone} AS is_done, NULL::timestamptz AS claimed_at`;
  const latest = sql`ORDER BY ${outcome.seq} DESC LIMIT ${literal(LIMITS.pageSize)}`;
  return db.rows(sql`
    (SELECT ${attempt} FROM ${outcome}, ${taskById(projectId, outcome.task_id)}
      WHERE ${isUnlanded(projectId, outcome)}
        AND (${task.state_seq} = ${outcome.seq} OR ${task.state} IN ('open', 'claimed')) ${latest})
    UNION ALL (SELECT ${attempt} FROM ${task}, ${outcome}
      WHERE ${task.project_id} = ${projectId} AND ${task.reviews} IS NOT NULL AND ${isPending(task)} AND ${outcome.project_id} = ${projectId} AND ${outcome.task_id} = ${task.reviews}
        AND ${outcome.commit} IS NOT NULL AND NOT ${isDone} ${latest})
    UNION ALL (SELECT ${task.id}, NULL, NULL, ${task.agent_name}, false, ${task.updated_at} FROM ${task}
      WHERE ${inState(projectId, 'claimed')} AND ${task.reviews} IS NULL LIMIT ${literal(LIMITS.idsPerCall)})`);
}

export type PendingReview = Pick<TaskRecord, 'id' | 'reviews' | 'state'> & {
  outcome: OutcomeRecord['outcome'] | null;
};

/** The reviews of these tasks that have neither approved nor been cancelled. */
export function listPendingReviews(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<PendingReview[]> {
  return db.rows(sql`
    SELECT ${select(task.id, task.reviews, task.state, tableOf(OutcomeRecord, 'last').outcome)} FROM ${task} ${lastFinishOf(task)}
    WHERE ${task.project_id} = ${projectId} AND ${task.reviews} = ANY(${ids}::bigint[]) AND ${isPending(task)} ORDER BY ${task.id}`);
}
