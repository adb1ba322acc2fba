import { AgentRecord } from '../agents/agents.entities.js';
import type { Instant } from '../common/time.js';
import type { Ending } from '../landings/landings.answers.js';
import { LandingRecord } from '../landings/landings.entities.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import { computed, type Fragment, literal, type Queryable, sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { together } from '../store/together.js';
import type { Outcome } from '../tasks/tasks.answers.js';
import { OutcomeRecord, TaskRecord } from '../tasks/tasks.entities.js';
import { taskById } from '../tasks/tasks.queries.js';
import { Thread } from '../threads/threads.entities.js';
import { type Happening, HAPPENINGS } from './attention.answers.js';

const landing = tableOf(LandingRecord, 'landing');
const outcome = tableOf(OutcomeRecord, 'outcome');
const task = tableOf(TaskRecord, 'task');
const agent = tableOf(AgentRecord, 'agent');
const thread = tableOf(Thread, 'thread');

const LATEST = 5;

/** What has happened since then, in a fixed size. */
export async function listHappenings(
  db: Queryable,
  projectId: number,
  since: Instant,
): Promise<Happening[]> {
  const landings = (states: Ending[]): Fragment => sql`
    SELECT coalesce(nullif(${landing.branch}, ''), left(${landing.commit}, 12)) || coalesce(' by ' || ${landing.agent_name}, ''), ${landing.updated_at}
    FROM ${landing} WHERE ${landing.project_id} = ${projectId} AND ${landing.state} = ANY(${states})`;
  const outcomes = (kinds: Outcome[]): Fragment => sql`
    SELECT ${task.id} || ' ' || left(${task.subject}, 100), max(${outcome.at}) FROM ${outcome}, ${taskById(projectId, outcome.task_id)}
    WHERE ${outcome.project_id} = ${projectId} AND ${outcome.outcome} = ANY(${kinds}) GROUP BY 1`;
  const agents = (at: Fragment): Fragment =>
    sql`SELECT ${agent.name}, ${at} FROM ${agent} WHERE ${agent.project_id} = ${projectId}`;
  const sources: Record<Happening['what'], Fragment> = {
    landed: landings(['landed']),
    turned_back: landings(['conflict', 'failed', 'refused']),
    done: outcomes(['done']),
    sent_back: outcomes(['request_changes']),
    failed: outcomes(['failed']),
    started: agents(agent.started_at),
    ended: agents(agent.ended_at),
    threads: sql`SELECT left(${thread.subject}, 100), ${thread.last_at} FROM ${thread} WHERE ${thread.project_id} = ${projectId} AND ${thread.participants}[1] <> ${SERVICE_NAME}`,
  };
  const summary = computed<
    Omit<Happening, 'what'>
  >`count(*) AS count, (array_agg(name ORDER BY at DESC))[:${literal(LATEST)}] AS latest`;
  const rows = await together(
    HAPPENINGS.map((what) =>
      db.rows(sql`SELECT ${summary} FROM (${sources[what]}) found (name, at) WHERE at >= ${since}`),
    ),
  );
  return HAPPENINGS.map((what, at) => ({ what, ...rows[at]![0]! })).filter(
    ({ count }) => count > 0,
  );
}
