import { AgentRecord } from '../../agents/agents.entities.js';
import { isNamed, spelledBy, type Spelling } from '../../agents/agents.queries.js';
import { LIMITS } from '../../core/limits.js';
import { and, computed, literal, select, sql } from '../../store/sql.js';
import type { Queryable, Statement } from '../../store/sql.js';
import { recordset, selectAll, tableOf } from '../../store/tables.js';
import type { Refusal } from '../files.answers.js';
import { RefusalRecord, StretchRecord } from '../files.entities.js';

/** `agent_name` is a name's key. The time is that of saving. */
export type NewRefusal = Omit<RefusalRecord, 'project_id' | 'refused_at'>;

const agent = tableOf(AgentRecord, 'agent');
const refusal = tableOf(RefusalRecord, 'refusal');
const stored = tableOf(RefusalRecord);
const stretch = tableOf(StretchRecord, 'stretch');

const NEWEST_FIRST = sql`ORDER BY ${refusal.refused_at} DESC, ${refusal.agent_name}, ${refusal.reservation_id}`;
const IS_RECENT = sql`${refusal.refused_at} > statement_timestamp() - ${literal(LIMITS.refusalMinutes)} * interval '1 minute'`;

/** Adds or replaces these, and keeps the project's newest. A deleted project has no agents, and gets none. */
export function saveRefusals(projectId: number, refusals: NewRefusal[]): Statement[] {
  const { project_id, agent_name, reservation_id, kind, paths, holder, held_path } = stored;
  const details = select(kind, paths, holder, held_path);
  // Rows are taken in one order, or skipped, so that two instances cannot deadlock.
  return [
    sql`
      INSERT INTO ${stored} (${selectAll(stored)})
      SELECT ${projectId}::integer, name, ${reservation_id}, ${details}, statement_timestamp()
      FROM ${recordset(stored, refusals)} given, LATERAL ${spelledBy(projectId, sql`given.${agent_name}`)} spelled (name) ORDER BY 2, 3
      ON CONFLICT (${project_id}, ${agent_name}, ${reservation_id}) DO UPDATE
      SET (${details}, ${stored.refused_at}) =
        (excluded.${kind}, excluded.${paths}, excluded.${holder}, excluded.${held_path}, excluded.${stored.refused_at})`,
    sql`
      DELETE FROM ${stored} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM ${stored} WHERE ctid = ANY(ARRAY(
          SELECT ctid FROM ${refusal} WHERE ${refusal.project_id} = ${projectId}
          ${NEWEST_FIRST} OFFSET ${literal(LIMITS.refusalsPerProject)}
        )) FOR UPDATE SKIP LOCKED))`,
  ];
}

export function listRefusals(
  db: Queryable,
  projectId: number,
  agentName: Spelling | undefined,
): Promise<Refusal[]> {
  const present = computed<Pick<Refusal, 'holder' | 'is_blocked'>>`
    coalesce(live.holder, ${refusal.holder}) AS holder,
    (live.holder <> ${refusal.agent_name}) IS TRUE AND EXISTS (
      SELECT FROM ${agent} WHERE ${isNamed(projectId, refusal.agent_name)} AND ${agent.state} = 'started'
    ) AS is_blocked`;
  return db.rows(sql`
    SELECT ${select(refusal.agent_name, refusal.kind, refusal.paths, refusal.reservation_id)},
           ${select(refusal.held_path, refusal.refused_at)}, ${present}
    FROM ${refusal} LEFT JOIN LATERAL (
      SELECT ${stretch.agent_name} AS holder FROM (
        SELECT * FROM ${stretch}
        WHERE ${stretch.project_id} = ${projectId} AND ${stretch.id} = ${refusal.reservation_id}
        ORDER BY ${stretch.from_seq} DESC LIMIT 1
      ) stretch WHERE ${stretch.ended_by} IS NULL AND ${stretch.expires_at} > statement_timestamp()
    ) live ON true
    WHERE ${refusal.project_id} = ${projectId} AND ${IS_RECENT} ${and(refusal.agent_name, '=', agentName)}
    ${NEWEST_FIRST}`);
}
