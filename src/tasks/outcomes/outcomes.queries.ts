import type { Spelling } from '../../agents/agents.queries.js';
import type { Instant } from '../../common/time.js';
import { PAGE_CHARACTERS } from '../../mail/body-budget.js';
import { LIMITS } from '../../protocol/limits.js';
import {
  and,
  computed,
  type Fragment,
  literal,
  type Queryable,
  select,
  sql,
} from '../../store/sql.js';
import { type Table, tableOf } from '../../store/tables.js';
import { isPending } from '../pending-review.queries.js';
import type { BuildsOn, ClaimAnswer, Earlier, OwnUnlanded, Unlanded } from '../tasks.answers.js';
import { OutcomeRecord, TaskRecord } from '../tasks.entities.js';
import type { CodeLocation } from '../tasks.events.js';
import { lastFinishOf, lookupOfTasks, taskById, tasksWithIds, WHOLE } from '../tasks.queries.js';
import { codeLocationOf, type StoredTask, withBodyCut, withResultCut } from '../tasks.rules.js';

const [EARLIER_LISTED, OWN_LISTED] = [20, 20];
/** However many texts share a claim's answer, each keeps this much. */
const LEAST_CHARACTERS = 400;

const task = tableOf(TaskRecord, 'task');
const before = tableOf(TaskRecord, 'built');
const review = tableOf(TaskRecord, 'review');
const outcome = tableOf(OutcomeRecord, 'last');

const WORK = select(
  outcome.branch,
  outcome.commit,
  outcome.host,
  outcome.checkout,
  outcome.uncommitted,
  outcome.landed_in,
);
const SHARE = sql`greatest(${literal(LEAST_CHARACTERS)}, ${literal(PAGE_CHARACTERS)} / count(*) OVER ())::integer`;
const TEXT = sql`left(${outcome.body_md}, ${SHARE} + 1)`;

/** The task that it reviews and those of its `after`. A review among these comes with the task that it approved. */
const BUILDS_ON = sql`
  SELECT ${select(before.id.as('task_id'), before.subject, before.agent_name)}, ${WORK},
    ${select(outcome.landed_at, outcome.message_id)}, ${TEXT} AS result, ${SHARE} AS share
  FROM (
    SELECT needed, min(turn) FROM (
      SELECT ${task.reviews}, 0 UNION ALL SELECT pair.* FROM jsonb_array_elements_text(${task.after}) WITH ORDINALITY AS given (id, place), LATERAL (
        SELECT ${before.reviews}, 2 * given.place FROM ${before} WHERE ${before.project_id} = ${task.project_id} AND ${before.id} = given.id::bigint
        UNION ALL SELECT given.id::bigint, 2 * given.place + 1) pair
    ) found (needed, turn) GROUP BY 1
  ) wanted (needed, turn), LATERAL (
    SELECT * FROM ${before} WHERE ${before.project_id} = ${task.project_id} AND ${before.id} = needed LIMIT 1
  ) built ${lastFinishOf(before)} ORDER BY turn`;

const EARLIER = sql`
  SELECT ${select(outcome.agent_name, outcome.outcome, outcome.message_id, outcome.at)}, ${WORK}, coalesce(${TEXT}, '') AS body_md, ${SHARE} AS share
  FROM (
    SELECT * FROM ${outcome} WHERE ${outcome.project_id} = ${task.project_id} AND ${outcome.task_id} = ${task.id}
    UNION ALL SELECT * FROM ${outcome} WHERE ${outcome.project_id} + 0 = ${task.project_id} AND ${outcome.reviewed_id} = ${task.id}
    ORDER BY seq DESC LIMIT ${literal(EARLIER_LISTED)}
  ) last ORDER BY ${outcome.seq}`;

export type Past = Required<Pick<ClaimAnswer, 'builds_on' | 'earlier'>>;

type Shared<Entry> = Entry & { share: number };

const OPTIONAL = ['host', 'checkout', 'uncommitted', 'landed_in', 'message_id'];

/** JSON from the database has nulls where an answer has nothing. */
const tidied = <Entry extends object>(entry: Entry): Entry =>
  Object.fromEntries(
    Object.entries(entry).filter(([name, value]) => value !== null || !OPTIONAL.includes(name)),
  ) as Entry;

const instantOf = (time: string): Instant => new Date(time).toISOString();

/** A task with all that its claim tells. */
export const taskWithPast = lookupOfTasks(async (db, projectId, ids) => {
  const lists = computed<{ builds_on: Shared<BuildsOn>[]; earlier: Shared<Earlier>[] }>`
    (SELECT coalesce(json_agg(entry), '[]') FROM (${BUILDS_ON}) entry) AS builds_on,
    (SELECT coalesce(json_agg(entry), '[]') FROM (${EARLIER}) entry) AS earlier`;
  const rows = await db.rows(
    sql`SELECT ${WHOLE}, ${lists} FROM ${tasksWithIds(projectId, ids)} ${lastFinishOf(task)}`,
  );
  return rows.map(
    ({ builds_on, earlier, ...stored }): { id: number; task: StoredTask; past: Past } => ({
      id: stored.id,
      task: stored,
      past: {
        builds_on: builds_on.map(({ share, landed_at, ...entry }) =>
          tidied({ ...withResultCut(entry, share), landed_at: landed_at && instantOf(landed_at) }),
        ),
        earlier: earlier.map(({ share, at, ...entry }) =>
          tidied({ ...withBodyCut(entry, share), at: instantOf(at) }),
        ),
      },
    }),
  );
});

/** Where a task's code was at its last finish before this event. */
export async function findWork(
  db: Queryable,
  projectId: number,
  id: number,
  beforeSeq = Number.MAX_SAFE_INTEGER,
): Promise<CodeLocation> {
  const [row] = await db.rows(sql`
    SELECT ${select(outcome.branch, outcome.commit, outcome.uncommitted, outcome.host, outcome.checkout)} FROM ${outcome}
    WHERE ${outcome.project_id} = ${projectId} AND ${outcome.task_id} = ${id} AND ${outcome.seq} < ${beforeSeq}
      AND ${outcome.outcome} <> 'session_ended' ORDER BY ${outcome.seq} DESC LIMIT 1`);
  return codeLocationOf(row ?? {});
}

/** Such a finish has left all of its work in git. */
export const isDoneAndCommitted = (finish: Table<OutcomeRecord>): Fragment =>
  sql`(${finish.outcome} = 'done' AND ${finish.uncommitted} IS NULL)`;

/** Matches the index task_outcomes_unlanded. */
export const isUnlanded = (projectId: number, finish: Table<OutcomeRecord>): Fragment => sql`
  ${finish.project_id} * 1 = ${projectId} AND ${isDoneAndCommitted(finish)} AND ${finish.landed_at} IS NULL
  AND coalesce(${finish.commit}, ${finish.branch}) IS NOT NULL`;

/** The latest first. */
export function listUnlanded(db: Queryable, projectId: number): Promise<Unlanded[]> {
  return db.rows(sql`
    SELECT ${select(outcome.task_id, outcome.branch, outcome.commit)} FROM ${outcome}, ${taskById(projectId, outcome.task_id)}
    WHERE ${isUnlanded(projectId, outcome)} AND ${task.state_seq} = ${outcome.seq}
    ORDER BY ${outcome.seq} DESC LIMIT ${literal(LIMITS.pageSize)}`);
}

export type FinishedWork = OwnUnlanded &
  Pick<OutcomeRecord, 'agent_name' | 'host' | 'checkout' | 'at'>;

/** What has lately been finished and has not landed, by one agent or by any, the latest first. */
export function listFinishedWork(
  db: Queryable,
  projectId: number,
  name?: Spelling,
): Promise<FinishedWork[]> {
  const inReview = computed<Pick<FinishedWork, 'in_review'>>`EXISTS (
    SELECT FROM ${review} WHERE ${review.project_id} = ${projectId} AND ${review.reviews} = ${task.id}
      AND ${isPending(review)}) AS in_review`;
  return db.rows(sql`
    SELECT ${select(outcome.task_id, task.subject, outcome.branch, outcome.commit, outcome.agent_name, outcome.host, outcome.checkout, outcome.at)}, ${inReview}
    FROM (
      SELECT * FROM ${outcome} WHERE ${isUnlanded(projectId, outcome)} ORDER BY ${outcome.seq} DESC LIMIT ${literal(LIMITS.idsPerCall)}
    ) last, ${taskById(projectId, outcome.task_id)}
    WHERE ${task.state_seq} = ${outcome.seq} ${and(outcome.agent_name, '=', name)}
      AND ${outcome.at} > statement_timestamp() - ${literal(LIMITS.reportDays)} * interval '1 day'
    ORDER BY ${outcome.seq} DESC`);
}

/** For an answer about an agent, which may have forgotten that it has work to land. */
export async function readOwnUnlanded(
  db: Queryable,
  projectId: number,
  name: Spelling,
): Promise<{ unlanded?: OwnUnlanded[] }> {
  const unlanded = (await listFinishedWork(db, projectId, name))
    .slice(0, OWN_LISTED)
    .map(({ task_id, subject, branch, commit, in_review }) => ({
      task_id,
      subject,
      branch,
      commit,
      in_review,
    }));
  return unlanded.length > 0 ? { unlanded } : {};
}
