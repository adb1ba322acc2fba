import { nameKey } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';
import { computed, type Fragment, literal, type Queryable, select, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import type { Activity } from './agents.answers.js';
import { ActivityRecord, AgentRecord } from './agents.entities.js';

const agent = tableOf(AgentRecord, 'agent');
const doing = tableOf(ActivityRecord, 'doing');
const stored = tableOf(ActivityRecord);

/** NULL unless a watcher had spoken shortly before that time, or has since. The columns must name their table. */
export const activityOf = (
  projectId: Fragment,
  name: Fragment,
  at = sql`statement_timestamp()`,
): Fragment => sql`(
  SELECT ${doing.activity} FROM ${doing}
  WHERE ${doing.project_id} = ${projectId} AND ${doing.agent_name} = ${name} COLLATE "C"
    AND ${doing.until} > ${at})`;

const kindOf = (row: Fragment): Fragment =>
  sql`replace(${row}.${stored.activity}, 'wakeable', 'at_prompt')`;

/** Gives whether it is news. */
export async function saveActivity(
  db: Queryable,
  projectId: number,
  name: string,
  activity: Activity,
): Promise<boolean> {
  const before = computed<{
    before: Activity | null;
  }>`${activityOf(sql`saved.project_id`, sql`saved.agent_name`)} AS before`;
  const [saved] = await db.rows(sql`
    INSERT INTO ${stored} AS saved (${stored.project_id}, ${stored.agent_name}, ${stored.activity}, ${stored.since}, ${stored.until})
    SELECT ${agent.project_id}, ${agent.name}, ${activity}, statement_timestamp(),
           statement_timestamp() + ${literal(LIMITS.activitySeconds)} * interval '1 second'
    FROM ${agent} WHERE ${agent.project_id} = ${projectId} AND ${agent.key} = ${nameKey(name)}
    ON CONFLICT (${stored.project_id}, ${stored.agent_name}) DO UPDATE
    SET ${stored.activity} = excluded.${stored.activity}, ${stored.until} = excluded.${stored.until}, ${stored.since} = CASE
      WHEN saved.${stored.until} > statement_timestamp() AND ${kindOf(sql`saved`)} = ${kindOf(sql`excluded`)} THEN saved.${stored.since} ELSE excluded.${stored.since} END
    RETURNING ${before}`);
  return saved !== undefined && saved.before !== activity;
}

export const listActivities = (
  db: Queryable,
  projectId: number,
): Promise<Pick<ActivityRecord, 'agent_name' | 'since'>[]> =>
  db.rows(
    sql`SELECT ${select(doing.agent_name, doing.since)} FROM ${doing} WHERE ${doing.project_id} = ${projectId}`,
  );
