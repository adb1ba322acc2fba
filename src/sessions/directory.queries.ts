import { AgentRecord } from '../agents/agents.entities.js';
import { ProjectName, ProjectTitle } from '../projects/projects.entities.js';
import { and, computed, select, sql, type Queryable } from '../store/sql.js';
import { ProjectHead } from '../store/store.entities.js';
import { tableOf } from '../store/tables.js';
import type { ProjectsAnswer } from './sessions.answers.js';

const head = tableOf(ProjectHead, 'head');
const title = tableOf(ProjectTitle, 'title');
const named = tableOf(ProjectName, 'named');
const agent = tableOf(AgentRecord, 'agent');

/** All projects or just one, latest activity first. */
export function listProjects(
  db: Queryable,
  only: number | undefined,
): Promise<ProjectsAnswer['projects']> {
  const contents = computed<{ paths: string[]; agent_count: number }>`
    ARRAY(
      SELECT ${named.name} FROM ${named} WHERE ${named.project_id} = ${head.id} AND NOT ${named.is_repo} ORDER BY 1
    ) AS paths,
    (SELECT count(*) FROM ${agent} WHERE ${agent.project_id} = ${head.id} AND ${agent.state} <> 'retired') AS agent_count`;
  return db.rows(sql`
    SELECT ${select(title.name)}, ${contents}, ${select(head.last_event_at)}
    FROM ${head} JOIN ${title} ON ${title.project_id} = ${head.id}
    WHERE true ${and(head.id, '=', only)} ORDER BY ${head.last_event_at} DESC, ${title.name}`);
}
