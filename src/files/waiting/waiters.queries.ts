import type { Instant } from '../../common/time.js';
import { PremiseRecord } from '../../mail/mail.entities.js';
import {
  and,
  andIn,
  computed,
  literal,
  select,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../../store/sql.js';
import { insertRows, REPLACE, selectAll, tableOf } from '../../store/tables.js';
import { WaiterRecord, type WaiterRefusal } from '../files.entities.js';

/** A waiter counts for this long after its instance last renewed its lease. */
export const LEASE_SECONDS = 5;

export type Waiter = Pick<
  WaiterRecord,
  'id' | 'agent_name' | 'paths' | 'files' | 'exclusive' | 'ttl_seconds' | 'task_id' | 'has_choice'
>;
export type ShownWaiter = Waiter & Pick<WaiterRecord, 'reason' | 'since'>;
export type WaiterKey = Pick<WaiterRecord, 'project_id' | 'id'>;

const waiter = tableOf(WaiterRecord);

const withKey = ({ project_id, id }: WaiterKey): Fragment =>
  sql`${waiter.project_id} = ${project_id} AND ${waiter.id} = ${id}`;

const WAITER = select(
  waiter.id,
  waiter.agent_name,
  waiter.paths,
  waiter.files,
  waiter.exclusive,
  waiter.ttl_seconds,
  waiter.task_id,
  waiter.has_choice,
);
const IS_QUEUED = sql`${waiter.ttl_seconds} IS NOT NULL`;

const inLine = (projectId: number): Fragment => sql`
  FROM ${waiter} WHERE ${waiter.project_id} = ${projectId} AND ${waiter.refusal} IS NULL
    AND ${waiter.alive_until} > statement_timestamp()`;

/** The tasks for which claims stand in line. */
export const awaitedTasks = (projectId: number): Fragment =>
  sql`SELECT ${waiter.task_id} ${inLine(projectId)} AND ${waiter.task_id} IS NOT NULL`;

/** Those still in line, oldest first. */
export function readLine(db: Queryable, projectId: number): Promise<Waiter[]> {
  return db.rows(sql`SELECT ${WAITER} ${inLine(projectId)} ORDER BY ${waiter.id}`);
}

export function listWaiters(db: Queryable, projectId: number): Promise<ShownWaiter[]> {
  return db.rows(
    sql`SELECT ${WAITER}, ${select(waiter.reason, waiter.since)} ${inLine(projectId)} ORDER BY ${waiter.id}`,
  );
}

/** What others can have changed of a waiter: it may be refused, and its reason redacted. */
export async function findPlace(
  db: Queryable,
  key: WaiterKey,
): Promise<Pick<WaiterRecord, 'refusal' | 'reason' | 'task_id' | 'has_choice'> | undefined> {
  const [row] = await db.rows(
    sql`SELECT ${select(waiter.refusal, waiter.reason, waiter.task_id, waiter.has_choice)} FROM ${waiter} WHERE ${withKey(key)}`,
  );
  return row;
}

/** Those that have run out or been refused too, as they have yet to be told. */
export function listQueued(db: Queryable, projectId: number, id?: number): Promise<WaiterRecord[]> {
  return db.rows(sql`
    SELECT ${selectAll(waiter)} FROM ${waiter}
    WHERE ${waiter.project_id} = ${projectId} AND ${IS_QUEUED} ${and(waiter.id, '=', id)} ORDER BY ${waiter.id}`);
}

/** One that is in line keeps its place. It changes only by being queued. */
export function addWaiter(
  project_id: number,
  added: ShownWaiter,
  alive_until: Instant,
): Statement[] {
  const queued = { alive_until: REPLACE, ttl_seconds: REPLACE, reason: REPLACE };
  const row = { ...added, project_id, alive_until, refusal: null };
  return insertRows(waiter, [row], added.ttl_seconds === null ? {} : queued);
}

export function removeWaiter(key: WaiterKey): Statement {
  return sql`DELETE FROM ${waiter} WHERE ${withKey(key)}`;
}

export const removeWaitersFor = (projectId: number, taskId: number): Statement =>
  sql`DELETE FROM ${waiter} WHERE ${waiter.project_id} = ${projectId} AND ${waiter.task_id} = ${taskId}`;

export function refuseWaiters(
  projectId: number,
  { id, agents }: { id?: number; agents?: string[] },
  refusal: WaiterRefusal,
): Statement {
  return sql`
    UPDATE ${waiter} SET ${waiter.refusal} = ${JSON.stringify(refusal)}
    WHERE ${waiter.project_id} = ${projectId} ${and(waiter.id, '=', id)} ${andIn(waiter.agent_name, agents)}`;
}

/** Extends these waiters' leases. A row that a command has locked is left for the next time. */
export function renewLeases(
  db: Queryable,
  keys: WaiterKey[],
): Promise<(WaiterKey & { refused: boolean })[]> {
  const key = select(waiter.project_id, waiter.id);
  const [projectIds, ids] = [keys.map(({ project_id }) => project_id), keys.map(({ id }) => id)];
  return db.rows(sql`
    UPDATE ${waiter}
    SET ${waiter.alive_until} = statement_timestamp() + ${literal(LEASE_SECONDS)} * interval '1 second'
    WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM ${waiter}
      WHERE (${key}) IN (SELECT * FROM unnest(${projectIds}::integer[], ${ids}::bigint[]))
        AND NOT ${IS_QUEUED} FOR UPDATE SKIP LOCKED
    )) RETURNING ${key}, ${computed<{ refused: boolean }>`${waiter.refusal} IS NOT NULL AS refused`}`);
}

/** Removes what dead instances left, once no wait could still be running. */
export const pruneWaiters = (projectId: number): Statement => sql`
  DELETE FROM ${waiter} WHERE ${waiter.project_id} = ${projectId}
    AND ${waiter.alive_until} < now() - interval '10 minutes' AND NOT ${IS_QUEUED}`;

const premise = tableOf(PremiseRecord);

/** The premises of the notices that holders have had. */
export function listToldWaits(db: Queryable, projectId: number): Promise<ToldWait[]> {
  const told = computed<ToldWait>`${premise.id} AS reservation_id, ${premise.agent_name} AS holder, ${premise.name} AS waiter`;
  return db.rows(
    sql`SELECT ${told} FROM ${premise} WHERE ${premise.project_id} = ${projectId} AND ${premise.kind} = 'awaited'`,
  );
}

export interface ToldWait {
  reservation_id: number;
  holder: string;
  waiter: string;
}
