import { SideRecord } from '../changes/changes.entities.js';
import { StretchRecord, WaiterRecord } from '../files/files.entities.js';
import { Delivery, PremiseRecord } from '../mail/mail.entities.js';
import type { Premise } from '../mail/notices.rules.js';
import {
  computed,
  join,
  literal,
  select,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../store/sql.js';
import { tableOf, type Table } from '../store/tables.js';
import { TaskRecord } from '../tasks/tasks.entities.js';

const premise = tableOf(PremiseRecord, 'premise');
const delivery = tableOf(Delivery, 'delivery');
const hold = tableOf(StretchRecord, 'hold');
const waiter = tableOf(WaiterRecord, 'waiter');
const task = tableOf(TaskRecord, 'task');
const side = tableOf(SideRecord, 'side');
const { project_id, message_id, agent_name, id, name } = premise;

const exists = (table: Table<{ project_id: number }>, condition: Fragment): Fragment =>
  // The OFFSET keeps the planner from reading the project's whole table instead of one row.
  sql`EXISTS (SELECT FROM ${table} WHERE ${table.project_id} = ${project_id} AND ${condition} OFFSET 0)`;

const holds = (which: Fragment): Fragment =>
  exists(hold, sql`${hold.ended_by} IS NULL AND ${hold.agent_name} = ${agent_name} AND ${which}`);
const waits = (which: Fragment): Fragment =>
  exists(
    waiter,
    sql`${waiter.refusal} IS NULL AND ${waiter.alive_until} > statement_timestamp() AND ${which}`,
  );
const hasTask = (taskId: Fragment, condition: Fragment): Fragment =>
  exists(task, sql`${task.id} = ${taskId} AND ${condition}`);
const hasCopy = (messageId: Fragment, to: Fragment, condition: Fragment): Fragment =>
  exists(
    delivery,
    sql`${delivery.agent_name} = ${to} AND ${delivery.message_id} = ${messageId} AND ${condition}`,
  );

const IS_HELD = holds(sql`${hold.id} = ${id}`);
const HOLDS_PATH = holds(sql`${hold.path} = ${name}`);
const IS_OPEN_TASK = hasTask(id, sql`${task.state} = 'open'`);

const CONDITIONS: Record<Premise['kind'], Fragment> = {
  held: IS_HELD,
  not_held: sql`NOT ${HOLDS_PATH}`,
  not_queued: sql`NOT ${HOLDS_PATH} AND NOT ${waits(sql`${waiter.agent_name} = ${agent_name} AND ${name} = ANY(${waiter.paths})`)}`,
  awaited: sql`${IS_HELD} AND ${waits(sql`${waiter.agent_name} = ${name}`)}`,
  task_open: IS_OPEN_TASK,
  task_lost: sql`NOT ${hasTask(id, sql`${task.agent_name} = ${agent_name}`)}`,
  task_stranded: sql`${IS_OPEN_TASK} AND ${hasTask(sql`${name}::bigint`, sql`${task.state} IN ('failed', 'cancelled')`)}`,
  ack_owed: hasCopy(id, name, sql`${delivery.needs_ack}`),
  collision: exists(
    side,
    sql`${side.key} = ${name} AND ${side.told} ->> ${agent_name} = ${message_id}::text`,
  ),
};

const CASES = Object.entries(CONDITIONS).map(
  ([kind, condition]) => sql`WHEN ${literal(kind)} THEN ${condition}`,
);

export interface FollowedNotice extends Pick<PremiseRecord, 'message_id' | 'agent_name'> {
  /** It is too old to follow, or has been read and need not be remembered. */
  is_over: boolean;
  is_unread: boolean;
  is_true: boolean;
  /** It tells of a wait for a reservation that is still held. */
  is_remembered: boolean;
}

export function listFollowed(db: Queryable, projectId: number): Promise<FollowedNotice[]> {
  const isUnread = hasCopy(message_id, agent_name, sql`${delivery.read_at} IS NULL`);
  // A holder is told once of a waiter, for as long as it holds that reservation.
  const isRemembered = sql`${premise.kind} = 'awaited' AND ${IS_HELD}`;
  const state = computed<Omit<FollowedNotice, 'message_id' | 'agent_name'>>`
    bool_and(${premise.until} < statement_timestamp() OR NOT (${isUnread} OR ${isRemembered})) AS is_over,
    bool_or(${isUnread}) AS is_unread, bool_or(${isRemembered}) AS is_remembered,
    bool_or(CASE ${premise.kind} ${join(CASES, ' ')} END) AS is_true`;
  return db.rows(sql`
    SELECT ${select(message_id, agent_name)}, ${state} FROM ${premise}
    WHERE ${project_id} = ${projectId} GROUP BY 1, 2`);
}

const ofNotices = (projectId: number, notices: FollowedNotice[]): Fragment =>
  sql`${project_id} = ${projectId} AND ${message_id} = ANY(${notices.map((each) => each.message_id)}::bigint[])`;

export const stopFollowing = (projectId: number, notices: FollowedNotice[]): Statement =>
  sql`DELETE FROM ${premise} WHERE ${ofNotices(projectId, notices)}`;
