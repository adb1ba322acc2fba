import { lastEndOf, namesIn, retiredIn, type Spelling } from '../agents/agents.queries.js';
import { paginate } from '../common/collections.js';
import { cut } from '../common/text.js';
import { FULL_PAGE_BYTES, PAGE_CHARACTERS } from '../mail/body-budget.js';
import { fieldProblem, type Problem } from '../protocol/problem.js';
import { defineLookup, inOrderOf } from '../store/lookups.js';
import {
  and,
  andIn,
  computed,
  join,
  literal,
  ORDERS,
  replanned,
  select,
  sql,
  textsOf,
  type Fragment,
  type Queryable,
} from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import {
  TASK_STATES,
  type Task,
  type TaskCounts,
  type TasksAnswer,
  type TaskState,
} from './tasks.answers.js';
import { TaskLink, TaskRecord } from './tasks.entities.js';
import { tasksProjection } from './tasks.projection.js';
import type { StoredTask, StuckTask, TaskTitle } from './tasks.rules.js';
import { audienceOf } from './who-gets-a-task.rules.js';

const task = tableOf(TaskRecord, 'task');
const link = tableOf(TaskLink, 'link');

const HEAD = select(task.id, task.subject);
const TITLE = select(task.id, task.subject, task.created_by);
const TERMS = select(task.state, task.importance, task.created_by, task.to, task.role);
const TAIL = select(task.after, task.thread_id, task.agent_name, task.created_at, task.updated_at);

/** Each index begins with its own way to write `project_id`, so that no query is planned onto another. */
export const inLine = (projectId: number, audience: Fragment | string): Fragment =>
  sql`${task.project_id} + 0 = ${projectId} AND ${task.audience} = ${audience} AND ${task.state} = 'open'`;
export const inState = (projectId: number, state: TaskState): Fragment =>
  sql`${task.project_id} * 1 = ${projectId} AND ${task.state} = ${state}`;

/** Joins `task` by its key. */
const taskById = (projectId: number, id: Fragment): Fragment => sql`LATERAL (
  SELECT * FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${id} LIMIT 1) task`;

const tasksWithIds = (projectId: number, ids: (number | string)[]): Fragment =>
  sql`${textsOf(ids.map(String))} AS wanted, ${taskById(projectId, sql`wanted::bigint`)}`;

export const unknownTask = (field: string, id: number): Problem =>
  fieldProblem('unknown_task', field, `This project has no task ${id}.`, { action: 'find_task' });

export function findTasks(
  db: Queryable,
  projectId: number,
  ids: (number | string)[],
): Promise<StoredTask[]> {
  return db.rows(sql`
    SELECT ${HEAD}, ${select(task.body_md)}, ${TERMS}, ${select(task.paths, task.files, task.is_blocked)}, ${TAIL}
    FROM ${tasksWithIds(projectId, ids)}`);
}

export const taskNumbered = defineLookup<StoredTask | undefined, number>({
  projection: tasksProjection,
  async load(db, ids, projectId) {
    return inOrderOf(ids, await findTasks(db, projectId, ids), ({ id }) => String(id));
  },
});

/** In the order of the ids, or 404. */
export async function requireStates(
  db: Queryable,
  projectId: number,
  ids: number[],
  field: string,
): Promise<Pick<Task, 'id' | 'state' | 'agent_name'>[]> {
  if (ids.length === 0) return [];
  const rows = await db.rows(
    sql`SELECT ${select(task.id, task.state, task.agent_name)} FROM ${tasksWithIds(projectId, ids)}`,
  );
  return inOrderOf(ids.map(String), rows, ({ id }) => String(id)).map((row, index) => {
    if (!row) throw unknownTask(field, ids[index]!);
    return row;
  });
}

type Page = Pick<TasksAnswer, 'tasks' | 'has_more'>;

/** `ids` selects up to `limit + 1` ids, each with its `turn`. Bodies share what those of a page of mail do. */
async function readPage(
  db: Queryable,
  projectId: number,
  ids: Fragment,
  limit: number,
): Promise<Page> {
  const abridged = computed<{ body_md: string; paths: string[] | null }>`
    left(${task.body_md}, ${literal(PAGE_CHARACTERS + 1)}) AS body_md,
    CASE WHEN sum(${task.bytes}) OVER (ORDER BY page.turn) <= ${literal(FULL_PAGE_BYTES)} THEN ${task.paths} END AS paths`;
  const rows = await db.rows(
    replanned(sql`
      SELECT ${HEAD}, ${TERMS}, ${abridged}, ${TAIL}
      FROM (${ids}) page (id, turn), ${taskById(projectId, sql`page.id`)} ORDER BY page.turn`),
  );
  const page = paginate(rows, limit).page.filter(({ paths }) => paths !== null);
  const tasks = page.map((row) => {
    const body_md = cut(row.body_md, Math.floor(PAGE_CHARACTERS / page.length));
    return {
      ...row,
      paths: row.paths!,
      body_md,
      ...(body_md !== row.body_md && { body_truncated: true }),
    };
  });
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
        WHERE ${inLine(projectId, audienceOf({ to: name }))} ORDER BY ${task.is_blocked}, ${task.place} LIMIT ${limit + 1})
    ) own ORDER BY 2 LIMIT ${limit + 1}`;
  return readPage(db, projectId, own, limit);
}

/** The agent's claimed tasks that have paths. */
export function listClaimedPaths(
  db: Queryable,
  projectId: number,
  name: string,
): Promise<Pick<TaskRecord, 'id' | 'paths' | 'files'>[]> {
  return db.rows(sql`
    SELECT ${select(task.id, task.paths, task.files)} FROM ${task}
    WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = ${name} AND ${task.bytes} > 0 ORDER BY ${task.id}`);
}

/** Whether its creator has another task that can go on once this one is done. */
export async function hasOtherUnfinished(
  db: Queryable,
  projectId: number,
  { id, created_by }: TaskTitle,
): Promise<boolean> {
  const anyIn = (state: TaskState): Fragment => sql`EXISTS (
    SELECT FROM ${task} WHERE ${inState(projectId, state)} AND ${task.created_by} = ${created_by} AND ${task.id} <> ${id}
      AND (NOT ${task.is_blocked} OR ${task.after} @> to_jsonb(${id}::bigint)))`;
  const found = computed<{ found: boolean }>`${anyIn('claimed')} OR ${anyIn('open')} AS found`;
  return (await db.rows(sql`SELECT ${found}`))[0]!.found;
}

/** The open tasks that come after this one, at once or through others. */
export function findLaterTasks(db: Queryable, projectId: number, id: number): Promise<TaskTitle[]> {
  return db.rows(sql`
    WITH RECURSIVE later (id) AS (
      SELECT ${id}::bigint
      UNION SELECT ${task.id} FROM later, LATERAL (
        SELECT ${link.task_id} FROM ${link} WHERE ${link.project_id} = ${projectId} AND ${link.after_id} = later.id OFFSET 0
      ) link, ${taskById(projectId, link.task_id)} WHERE ${task.state} = 'open'
    )
    SELECT ${TITLE} FROM later, ${taskById(projectId, sql`later.id`)} WHERE later.id <> ${id} ORDER BY ${task.id}`);
}

export type LeftTask = TaskTitle & Pick<Task, 'state' | 'to'> & { left_by: string };

/** What these agents have claimed, and what has come to wait for them since they last ended. */
export function findLeftTasks(
  db: Queryable,
  projectId: number,
  names: string[],
): Promise<LeftTask[]> {
  const audiences = names.map((to) => audienceOf({ to }));
  return db.rows(sql`
    SELECT ${TITLE}, ${select(task.state, task.to)}, ${computed<{ left_by: string }>`left_by`}
    FROM unnest(${names}::text[], ${audiences}::text[]) AS ending (left_by, own_audience), LATERAL (
      SELECT * FROM ${task} WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = left_by
      UNION ALL SELECT * FROM ${task}
      WHERE ${inLine(projectId, sql`own_audience`)} AND ${task.updated_at} > ${lastEndOf(projectId, sql`left_by`)}
    ) task ORDER BY ${task.id}`);
}

/** The task that an agent claimed last, if it has any. */
export function findClaimedBy(
  db: Queryable,
  projectId: number,
  name: string,
): Promise<Pick<Task, 'id' | 'subject'>[]> {
  return db.rows(sql`
    SELECT ${select(task.id, task.subject)} FROM ${task}
    WHERE ${inState(projectId, 'claimed')} AND ${task.agent_name} = ${name} ORDER BY ${task.updated_at} DESC LIMIT 1`);
}

/** A task that one of these waits for, or one of themselves, that will not be done: it failed, was cancelled, or is for an agent that has ended. */
export async function findStuck(
  db: Queryable,
  projectId: number,
  ids: number[],
): Promise<StuckTask | undefined> {
  const [stuck] = await db.rows(sql`
    WITH RECURSIVE earlier (id, is_given) AS (
      SELECT given::bigint, true FROM ${textsOf(ids.map(String))} AS given
      UNION SELECT before::bigint, false
      FROM earlier, ${taskById(projectId, sql`earlier.id`)}, jsonb_array_elements_text(${task.after}) AS before
      WHERE ${task.state} = 'open' AND ${task.is_blocked}
    )
    SELECT ${select(task.id, task.state, task.agent_name, task.to)} FROM earlier, ${taskById(projectId, sql`earlier.id`)}
    WHERE CASE ${task.state} WHEN 'open' THEN ${task.to} = ANY(${namesIn(projectId, 'ended')} || ${retiredIn(projectId)})
          ELSE NOT is_given AND ${task.state} IN ('failed', 'cancelled') END
    ORDER BY ${task.state} = 'open', ${task.id} LIMIT 1`);
  return stuck;
}
