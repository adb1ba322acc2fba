import { LIMITS } from '../protocol/limits.js';
import { computed, literal, type Queryable, select, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { isUnlanded } from '../tasks/outcomes/outcomes.queries.js';
import { OutcomeRecord, TaskRecord } from '../tasks/tasks.entities.js';
import { inState, lastFinishOf, taskById } from '../tasks/tasks.queries.js';
import type { TaskWork } from './landings.answers.js';

// The tasks whose work a landing may have.

const task = tableOf(TaskRecord, 'task');
const outcome = tableOf(OutcomeRecord, 'outcome');

/** Finished work that has not landed, also if it was sent back since, and the claimed tasks. */
export function listWork(db: Queryable, projectId: number): Promise<TaskWork[]> {
  const finished = computed<TaskWork>`${outcome.task_id}, ${outcome.branch}, ${outcome.commit}, ${outcome.agent_name}, NULL::timestamptz AS claimed_at`;
  return db.rows(sql`
    (SELECT ${finished} FROM ${outcome}, ${taskById(projectId, outcome.task_id)}
      WHERE ${isUnlanded(projectId, outcome)}
        AND (${task.state_seq} = ${outcome.seq} OR ${task.state} IN ('open', 'claimed'))
      ORDER BY ${outcome.seq} DESC LIMIT ${literal(LIMITS.pageSize)})
    UNION ALL (SELECT ${task.id}, NULL, NULL, ${task.agent_name}, ${task.updated_at} FROM ${task}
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
    WHERE ${task.project_id} = ${projectId} AND ${task.reviews} = ANY(${ids}::bigint[]) AND ${task.state} NOT IN ('done', 'cancelled') ORDER BY ${task.id}`);
}
