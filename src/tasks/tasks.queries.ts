import { lastEndOf, type Spelling } from '../agents/agents.queries.js';
import { paginate } from '../common/collections.js';
import { FULL_PAGE_BYTES, PAGE_CHARACTERS } from '../mail/body-budget.js';
import { LIMITS } from '../protocol/limits.js';
import { fieldProblem, type Problem } from '../protocol/problem.js';
import { defineLookup, EVERY_KEY, inOrderOf, type Wanted } from '../store/lookups.js';
import {
  and,
  andIn,
  computed,
  type Fragment,
  join,
  literal,
  ORDERS,
  type Queryable,
  replanned,
  select,
  sql,
  textsOf,
} from '../store/sql.js';
import { type Table, tableOf } from '../store/tables.js';
import {
  type ListedTask,
  type Task,
  TASK_STATES,
  type TaskCounts,
  type TaskState,
} from './tasks.answers.js';
import { OutcomeRecord, TaskRecord } from './tasks.entities.js';
import type { Queueing } from './tasks.events.js';
import { tasksProjection } from './tasks.projection.js';
import {
  type Claimed,
  type StoredTask,
  type TaskTitle,
  withBodyCut,
  withResultCut,
} from './tasks.rules.js';
import { audienceOf, GIVEN_UP_MINUTES } from './who-gets-a-task.rules.js';

const task = tableOf(TaskRecord, 'task');
const reviewed = tableOf(TaskRecord, 'reviewed');
const review = tableOf(TaskRecord, 'review');
const last = tableOf(OutcomeRecord, 'last');

export const TITLE = select(task.id, task.subject, task.created_by);

/** Who did the work that `task` reviews. */
export const AUTHOR = sql`(
  SELECT ${reviewed.agent_name} FROM ${reviewed}
  WHERE ${reviewed.project_id} = ${task.project_id} AND ${reviewed.id} = ${task.reviews} AND ${reviewed.state} = 'done')`;

/** Who gets `task` only by naming it: an agent that has just given it back, and one that is to review it. */
export const PASSED_OVER = sql`ARRAY(
  SELECT ${task.given_up_by} WHERE ${task.given_up_by} IS NOT NULL
    AND ${task.updated_at} > statement_timestamp() - ${literal(GIVEN_UP_MINUTES)} * interval '1 minute'
  UNION ALL (SELECT ${review.to} FROM ${review} WHERE ${task.audience} NOT LIKE 'to %' AND ${review.project_id} = ${task.project_id}
    AND ${review.reviews} = ${task.id} AND ${review.to} IS NOT NULL AND ${review.state} = 'open' OFFSET 0))`;

/** All of a `StoredTask` but for what can be large. It needs `lastFinishOf`. */
const SMALL = computed<Omit<StoredTask, 'body_md' | 'paths' | 'result'>>`
  ${TITLE}, ${select(task.state, task.importance, task.to, task.role, task.exclusive, task.after, task.reviews, task.thread_id)},
  ${select(task.agent_name, task.attempts, last.branch, last.commit, last.landed_at, task.created_at, task.updated_at)},
  ${select(task.files, task.is_blocked, task.place, task.state_seq, task.kept_for, task.given_up_by, task.setbacks)},
  ${select(last.message_id, last.outcome)}, ${AUTHOR} AS author, ${PASSED_OVER} AS passed_over`;

export const WHOLE = computed<StoredTask>`${SMALL}, ${select(task.body_md, task.paths, last.body_md.as('result'))}`;

/** Joins the task's last finish as `last`. */
export const lastFinishOf = ({
  project_id,
  id,
}: Table<TaskRecord>): Fragment => sql`LEFT JOIN LATERAL (
  SELECT * FROM ${last} WHERE ${last.project_id} = ${project_id} AND ${last.task_id} = ${id} AND ${last.outcome} <> 'session_ended'
  ORDER BY ${last.seq} DESC LIMIT 1) last ON true`;

/**
 * `project_id + 0`, `* 1`, `- 0` and `/ 1` all equal `project_id`. Each index is declared with one of these
 * spellings, so a query's spelling chooses its index.
 */
export const isOpenFor = (projectId: number, audience: Fragment | string): Fragment =>
  sql`${task.project_id} + 0 = ${projectId} AND ${task.audience} = ${audience} AND ${task.state} = 'open'`;
export const inState = (projectId: number, state: TaskState): Fragment =>
  sql`${task.project_id} * 1 = ${projectId} AND ${task.state} = ${state}`;

/** Joins `task` by its key. */
export const taskById = (projectId: number, id: Fragment): Fragment => sql`LATERAL (
  SELECT * FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${id} LIMIT 1) task`;

export const tasksWithIds = (projectId: number, ids: (number | string)[]): Fragment =>
  sql`${textsOf(ids.map(String))} AS wanted, ${taskById(projectId, sql`wanted::bigint`)}`;

export const unknownTask = (field: string, id: number): Problem =>
  fieldProblem('unknown_task', field, `This project has no task ${id}.`, { action: 'find_task' });

export function findTasks(
  db: Queryable,
  projectId: number,
  ids: (number | string)[],
): Promise<StoredTask[]> {
  return db.rows(sql`SELECT ${WHOLE} FROM ${tasksWithIds(projectId, ids)} ${lastFinishOf(task)}`);
}

/** A lookup of tasks by their ids. */
export const lookupOfTasks = <Row extends { id: number }>(
  find: (db: Queryable, projectId: number, ids: string[]) => Promise<Row[]>,
): ((id: number) => Wanted<Row | undefined>) =>
  defineLookup({
    projection: tasksProjection,
    // A report changes a task only right after that task's own event.
    keyChangedBy: ({ type }) => (type === 'message.sent' ? undefined : EVERY_KEY),
    load: async (db, ids, projectId) =>
      inOrderOf(ids, await find(db, projectId, ids), ({ id }) => String(id)),
  });

export const taskNumbered = lookupOfTasks(findTasks);

export type TaskHead = Pick<Task, 'id' | 'state' | 'agent_name' | 'to' | 'reviews'>;

const findHeads = (
  db: Queryable,
  projectId: number,
  ids: (number | string)[],
): Promise<TaskHead[]> =>
  db.rows(
    sql`SELECT ${select(task.id, task.state, task.agent_name, task.to, task.reviews)} FROM ${tasksWithIds(projectId, ids)}`,
  );

export const headOfTask = lookupOfTasks(findHeads);

/** In the order of the ids, or 404. */
export async function requireStates(
  db: Queryable,
  projectId: number,
  ids: number[],
  field: string,
): Promise<TaskHead[]> {
  const rows = ids.length > 0 ? await findHeads(db, projectId, ids) : [];
  return inOrderOf(ids.map(String), rows, ({ id }) => String(id)).map((row, index) => {
    if (!row) throw unknownTask(field, ids[index]!);
    return row;
  });
}

interface Page {
  tasks: (StoredTask & Pick<ListedTask, 'body_truncated'>)[];
  has_more: boolean;
}

/** `ids` selects up to `limit + 1` ids, each with its `turn`. Bodies share what those of a page of mail do, and so do results. */
async function readPage(
  db: Queryable,
  projectId: number,
  ids: Fragment,
  limit: number,
): Promise<Page> {
  const abridged = computed<Pick<Task, 'body_md' | 'result'> & { paths: string[] | null }>`
    left(${task.body_md}, ${literal(PAGE_CHARACTERS + 1)}) AS body_md, left(${last.body_md}, ${literal(PAGE_CHARACTERS + 1)}) AS result,
    CASE WHEN sum(${task.bytes}) OVER (ORDER BY page.turn) <= ${literal(FULL_PAGE_BYTES)} THEN ${task.paths} END AS paths`;
  const rows = await db.rows(
    replanned(sql`
      SELECT ${SMALL}, ${abridged}
      FROM (${ids}) page (id, turn), ${taskById(projectId, sql`page.id`)} ${lastFinishOf(task)} ORDER BY page.turn`),
  );
  const page = paginate(rows, limit).page.filter(({ paths }) => paths !== null);
  const share = Math.floor(PAGE_CHARACTERS / page.length);
  const tasks = page.map((row) => ({
    ...withBodyCut(withResultCut(row, share), share),
    paths: row.paths!,
  }));
  return { tasks, has_more: rows.length > page.length };
}

export interface TaskFilter {
  state?: TaskState;
  agentName?: Spelling;
  ids?: number[];
  afterId?: number;
  beforeId?: number;
  isNewestFirst: boolean;
  limit: number;
}

export function listTasks(
  db: Queryable,
  projectId: number,
  { state, agentName, ids, afterId, beforeId, isNewestFirst, limit }: TaskFilter,
): Promise<Page> {
  const matching = sql`
    SELECT ${task.id}, ${literal(isNewestFirst ? -1 : 1)} * ${task.id} FROM ${task}
    WHERE ${state ? inState(projectId, state) : sql`${task.project_id} = ${projectId}`}
      ${and(task.agent_name, '=', agentName)} ${andIn(task.id, ids)} ${and(task.id, '>', afterId)} ${and(task.id, '<', beforeId)}
    ORDER BY ${task.id} ${ORDERS[isNewestFirst ? 'DESC' : 'ASC']} LIMIT ${limit + 1}`;
  return readPage(db, projectId, matching, limit);
}

export async function countTasks(db: Queryable, projectId: number): Promise<TaskCounts> {
  const counts = TASK_STATES.map(
    (state) =>
      sql`${literal(state)}, (SELECT count(*) FROM ${task} WHERE ${inState(projectId, state)})`,
  );
  const all = computed<{ counts: TaskCounts }>`json_build_object(${join(counts)}) AS counts`;
  return (await db.rows(replanned(sql`SELECT ${all}`)))[0]!.counts;
}

/** Those that the agent has claimed, and then the open ones that name it. */
export function listOwnTasks(
  db: Queryable,
  projectId: number,
  name: string,
  limit: number,
): Promise<Page> {
  const own = sql`
    SELECT id, row_number() OVER (ORDER BY part, place) FROM (
      SELECT ${task.id}, 0 AS part, ${task.place} FROM ${task}
      WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = ${name}
      UNION ALL (
        SELECT ${task.id}, 1 + ${task.is_blocked}::integer, ${task.place} FROM ${task}
        WHERE ${isOpenFor(projectId, audienceOf({ to: name }))} ORDER BY ${task.is_blocked}, ${task.place} LIMIT ${limit + 1})
    ) own ORDER BY 2 LIMIT ${limit + 1}`;
  return readPage(db, projectId, own, limit);
}

/** The agent's claimed tasks that have paths. */
export function listClaimedPaths(
  db: Queryable,
  projectId: number,
  name: string,
): Promise<Pick<TaskRecord, 'id' | 'paths' | 'files' | 'exclusive'>[]> {
  return db.rows(sql`
    SELECT ${select(task.id, task.paths, task.files, task.exclusive)} FROM ${task}
    WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = ${name} AND ${task.bytes} > 0 ORDER BY ${task.id}`);
}

/** Whether its creator has another task that can go on once this one is done. */
export async function hasOtherUnfinished(
  db: Queryable,
  projectId: number,
  { id, created_by, reviews }: StoredTask,
): Promise<boolean> {
  const anyIn = (state: TaskState): Fragment => sql`EXISTS (
    SELECT FROM ${task} WHERE ${inState(projectId, state)} AND ${task.created_by} = ${created_by} AND ${task.id} <> ${id}
      AND (NOT ${task.is_blocked} OR ${task.reviews} = ${id} OR ${task.after} @> to_jsonb(${id}::bigint) OR ${task.after} @> to_jsonb(${reviews}::bigint)))`;
  const found = computed<{ found: boolean }>`${anyIn('claimed')} OR ${anyIn('open')} AS found`;
  return (await db.rows(sql`SELECT ${found}`))[0]!.found;
}

export type Reopenable = TaskTitle & Queueing & Pick<Task, 'state'>;

const REOPENABLE = computed<Reopenable>`
  ${TITLE}, ${select(task.state, task.importance, task.to, task.role, task.kept_for, task.given_up_by, task.setbacks)}`;

export function listReviews(db: Queryable, projectId: number, id: number): Promise<Reopenable[]> {
  return db.rows(
    sql`SELECT ${REOPENABLE} FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.reviews} = ${id} ORDER BY ${task.id}`,
  );
}

export type LeftTask = Reopenable & { left_by: string };

/** What these agents have claimed, and what has come to wait for them since they last ended. */
export function findLeftTasks(
  db: Queryable,
  projectId: number,
  names: string[],
): Promise<LeftTask[]> {
  const audiences = names.map((to) => audienceOf({ to }));
  return db.rows(sql`
    SELECT ${REOPENABLE}, ${computed<{ left_by: string }>`left_by`}
    FROM unnest(${names}::text[], ${audiences}::text[]) AS ending (left_by, own_audience), LATERAL (
      SELECT * FROM ${task} WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = left_by
      UNION ALL SELECT * FROM ${task}
      WHERE ${isOpenFor(projectId, sql`own_audience`)} 
        AND (${task.kept_for} IS NOT NULL OR ${task.updated_at} > ${lastEndOf(projectId, sql`left_by`)})
    ) task ORDER BY ${task.id}`);
}

/** The tasks that are claimed, by one agent or by any, the latest first. */
export function listClaimed(db: Queryable, projectId: number, name?: Spelling): Promise<Claimed[]> {
  const claimed = computed<Claimed>`${select(task.agent_name, task.id.as('task_id'), task.subject)}`;
  return db.rows(sql`
    SELECT ${claimed} FROM ${task} WHERE ${inState(projectId, 'claimed')} ${and(task.agent_name, '=', name)}
    ORDER BY ${task.state_seq} DESC LIMIT ${literal(LIMITS.idsPerCall)}`);
}
