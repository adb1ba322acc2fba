import { groupBy } from '../../common/collections.js';
import { nameKey } from '../../common/text.js';
import type { Instant } from '../../common/time.js';
import { firstHeld, obstaclesOfKeys } from '../../files/reservations/reservations.queries.js';
import { readSurroundings } from '../../files/waiting/surroundings.js';
import { awaitedTasks } from '../../files/waiting/waiters.queries.js';
import { paced } from '../../store/paced.js';
import {
  computed,
  empty,
  type Fragment,
  literal,
  type Queryable,
  select,
  sql,
  type Statement,
  textsOf,
} from '../../store/sql.js';
import { tableOf, updateRows } from '../../store/tables.js';
import { together } from '../../store/together.js';
import { TaskRecord } from '../tasks.entities.js';
import { AUTHOR, inState, isOpenFor, PASSED_OVER } from '../tasks.queries.js';
import { patternsOf } from '../tasks.rules.js';
import type { Waiting } from '../waiting/waits-for.rules.js';
import {
  audiencesOf,
  type Claim,
  type ClaimableTask,
  type Claimer,
  EVERY_AGENT,
  readinessOf,
} from '../who-gets-a-task.rules.js';

/** Nearly every claim takes the first. */
const [FIRST_PAGE, LATER_PAGES] = [8, 100];
/** How many of the next tasks are looked at for a shared one that overlaps nothing. */
const LOOK_AHEAD = 200;
const NEAREST = 3;
const PAGE_BYTES = 64 * 1024;
/** Each obstacle costs every claim a look, so one is noted only for this many tasks. */
const WORTH_NOTING = 32;

const task = tableOf(TaskRecord, 'task');
const CANDIDATE = computed<ClaimableTask>`
  ${select(task.id, task.subject, task.to, task.role, task.kept_for)},
  ${select(task.paths, task.files, task.exclusive, task.place, task.updated_at)}, ${AUTHOR} AS author, ${PASSED_OVER} AS passed_over`;

export interface CandidatePage {
  candidates: ClaimableTask[];
  now: Instant;
  isFirst: boolean;
}

export interface Search extends Claim {
  audiences: string[];
  /** The agent's roles. If absent, tasks are filtered by audience only. */
  roles?: string[];
}

export const searchFor = (claimer: Claimer, place?: Claim['place']): Search => ({
  audiences: [EVERY_AGENT, ...audiencesOf(claimer)],
  name: claimer.name,
  roles: claimer.roles ?? [],
  place,
});

/** `isHandedTo`, for the tasks of the agent's audiences. */
const isFor = ({ roles, name }: Search): Fragment =>
  roles
    ? sql`
      AND (${task.role_key} IS NULL OR ${task.role_key} IN (SELECT ${textsOf(roles.map(nameKey))}))
      AND (${task.reviews} IS NULL OR ${AUTHOR} IS DISTINCT FROM ${name})
      AND ${name} <> ALL (${PASSED_OVER})`
    : empty;

/** Matches the index tasks_by_obstacle. */
const ofAudience = (projectId: number): Fragment =>
  sql`${task.project_id} - 0 = ${projectId} AND ${task.audience} = audience_name AND ${task.state} = 'open' AND NOT ${task.is_blocked}`;

/**
 * Open tasks are grouped by `obstacle`. This skips each group whose obstacle is still reserved, and joins the
 * other tasks as `task`. `more` adds conditions, an order or a limit.
 */
const inOpenGroups = (projectId: number, search: Search, more: Fragment): Fragment => sql`
  ${textsOf(search.audiences)} AS audience_name, LATERAL (
    WITH RECURSIVE obstacles (noted) AS (
      SELECT ''::text COLLATE "C" UNION ALL
      SELECT (SELECT min(${task.obstacle}) FROM ${task} WHERE ${ofAudience(projectId)} AND ${task.obstacle} > noted)
      FROM obstacles WHERE noted IS NOT NULL)
    SELECT noted FROM obstacles WHERE noted = '' OR (noted > '' AND ${firstHeld(projectId, sql`SELECT noted COLLATE "default"`, search.name)} IS NULL)
  ) open_groups, LATERAL (
    SELECT ctid AS row_id, * FROM ${task} WHERE ${ofAudience(projectId)} AND ${task.obstacle} = noted ${isFor(search)} ${more}
  ) task`;

/**
 * A reservation that blocks the task and can be found by key, without comparing patterns. Thousands of blocked
 * tasks are thus skipped inside the query.
 */
const plainObstacle = (
  projectId: number,
  { name }: Search,
  exclusive: Fragment = task.exclusive,
): Fragment => firstHeld(projectId, obstaclesOfKeys(task.covering_keys, exclusive), name);

type Row = ClaimableTask & { found: number; now: Instant };

function findCandidates(
  db: Queryable,
  projectId: number,
  search: Search,
  { afterPlace, limit }: { afterPlace: number; limit: number },
): Promise<Row[]> {
  const first = sql`ORDER BY ${task.place} LIMIT ${literal(limit)}`;
  const wanted = sql`AND ${task.place} > ${afterPlace} AND ${plainObstacle(projectId, search)} IS NULL ${first}`;
  return db.rows(sql`
    SELECT ${CANDIDATE}, ${computed<Pick<Row, 'found' | 'now'>>`found, statement_timestamp() AS now`}
    FROM (
      SELECT *, count(*) OVER () AS found, sum(${task.bytes}) OVER (ORDER BY ${task.place}) - ${task.bytes} AS bytes_before
      FROM (SELECT task.* FROM ${inOpenGroups(projectId, search, wanted)} ${first}) task
    ) task WHERE bytes_before < ${literal(PAGE_BYTES)} ORDER BY ${task.place}`);
}

/** In the order in which they are to be claimed. */
export async function* candidatePages(
  db: Queryable,
  projectId: number,
  search: Search,
  firstPage = FIRST_PAGE,
): AsyncGenerator<CandidatePage, void> {
  for (let [afterPlace, limit] = [0, firstPage]; ; limit = LATER_PAGES) {
    const candidates = await findCandidates(db, projectId, search, { afterPlace, limit });
    const last = candidates.at(-1);
    if (!last) return;
    yield { candidates, now: last.now, isFirst: afterPlace === 0 };
    if (last.found < limit && last.found === candidates.length) return;
    afterPlace = last.place;
  }
}

/** The first tasks that are ready, in the order in which they would be claimed, and whether one before them only waits for its turn. */
export async function findReady(
  db: Queryable,
  projectId: number,
  search: Search,
  most: number,
): Promise<{ ready: ClaimableTask[]; isContested: boolean }> {
  const found = { ready: [] as ClaimableTask[], isContested: false };
  for await (const { candidates, now } of candidatePages(
    db,
    projectId,
    search,
    Math.max(most, FIRST_PAGE),
  )) {
    const around = await readSurroundings(db, projectId, candidates.flatMap(patternsOf), now);
    for await (const candidate of paced(db, candidates)) {
      const { isReady, conflicts } = await readinessOf(candidate, search, around);
      found.isContested ||= !isReady && conflicts?.length === 0;
      if (isReady && found.ready.push(candidate) === most) return found;
    }
  }
  return found;
}

/** The first shared tasks in whose paths no other agent plainly is. */
export function findUncrowded(
  db: Queryable,
  projectId: number,
  search: Search,
): Promise<ClaimableTask[]> {
  const first = (limit: number): Fragment => sql`ORDER BY ${task.place} LIMIT ${literal(limit)}`;
  return db.rows(sql`
    SELECT ${CANDIDATE} FROM (SELECT task.* FROM ${inOpenGroups(projectId, search, first(LOOK_AHEAD))} ORDER BY ${task.place} OFFSET 0) task
    WHERE CASE WHEN NOT ${task.exclusive} THEN ${plainObstacle(projectId, search, sql`true`)} IS NULL END ${first(FIRST_PAGE)}`);
}

/** The open tasks that an agent would get soonest: those of its audiences, and else the oldest. */
export async function findNearest(
  db: Queryable,
  projectId: number,
  { audiences }: Search,
): Promise<Waiting[]> {
  const limit = sql`LIMIT ${literal(NEAREST)}`;
  const rows = await db.rows(sql`
    SELECT ${CANDIDATE}, ${select(task.state, task.is_blocked)} FROM (
      SELECT 0 AS part, task.* FROM ${textsOf(audiences)} AS wanted, LATERAL (
        SELECT * FROM ${task} WHERE ${isOpenFor(projectId, sql`wanted`)} ORDER BY ${task.is_blocked}, ${task.place} ${limit}) task
      UNION ALL (SELECT 1, * FROM ${task} WHERE ${inState(projectId, 'open')} ORDER BY ${task.id} ${limit})
    ) task ORDER BY part, ${task.is_blocked}, ${task.place} LIMIT ${literal(2 * NEAREST)}`);
  return [...new Map(rows.map((row) => [row.id, row])).values()].slice(0, NEAREST);
}

export interface Awaitable {
  /** The first task with paths for which no other claim stands in line. */
  next?: ClaimableTask;
  /** Whether more than one open task admits the claimer. */
  has_choice: boolean;
  has_rival: boolean;
}

/** What a claim that names no task can stand in line for. */
export async function findAwaitable(
  db: Queryable,
  projectId: number,
  search: Search,
): Promise<Awaitable> {
  const admitting = (more: Fragment): Fragment => sql`
    ${textsOf(search.audiences)} AS wanted, LATERAL (
      SELECT * FROM ${task} WHERE ${isOpenFor(projectId, sql`wanted`)} ${isFor(search)} ${more}) task`;
  const first = sql`ORDER BY ${task.place} LIMIT 1`;
  const isUnawaited = sql`(${task.id} = ${search.place?.task_id ?? 0} OR ${task.id} NOT IN (${awaitedTasks(projectId)}))`;
  const others = computed<Omit<Awaitable, 'next'>>`
    (SELECT count(*) > 1 FROM ${admitting(sql`LIMIT 2`)}) AS has_choice, EXISTS (${awaitedTasks(projectId)}) AS has_rival`;
  const [[next], [found]] = await together([
    db.rows(sql`
      SELECT ${CANDIDATE} FROM ${admitting(sql`AND NOT ${task.is_blocked} AND ${task.bytes} > 0 AND ${isUnawaited} ${first}`)} ${first}`),
    db.rows(sql`SELECT ${others}`),
  ]);
  return { next, ...found! };
}

/** Notes what was in the way of the tasks that a claim has passed over: those before `place` that are plainly held, and these. */
export function noteObstacles(
  project_id: number,
  search: Search,
  place: number,
  passed: Pick<TaskRecord, 'id' | 'obstacle'>[],
): Statement[] {
  const table = tableOf(TaskRecord);
  const many = [...groupBy(passed, ({ obstacle }) => obstacle).values()].filter(
    ({ length }) => length >= WORTH_NOTING,
  );
  return [
    sql`
      UPDATE ${table} SET ${table.obstacle} = found FROM (
        SELECT *, count(*) OVER (PARTITION BY found) AS alike FROM (
          SELECT row_id, ${plainObstacle(project_id, search)} AS found
          FROM ${inOpenGroups(project_id, search, sql`AND ${task.place} < ${place} OFFSET 0`)} OFFSET 0) passed
      ) passed WHERE found IS NOT NULL AND alike >= ${literal(WORTH_NOTING)} AND ctid = row_id`,
    ...updateRows(
      table,
      many.flat().map((each) => ({ ...each, project_id })),
      ['obstacle'],
    ),
  ];
}
