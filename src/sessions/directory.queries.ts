import type { Sql } from '../store/sql.js';
import type { ProjectsAnswer } from './sessions.answers.js';

/** All projects or just one, latest activity first. */
export function listProjects(
  sql: Sql,
  only: number | undefined,
): Promise<ProjectsAnswer['projects']> {
  const text = `
    SELECT title.name,
           ARRAY(SELECT name FROM agent_mail.project_names WHERE project_id = head.id AND NOT is_repo ORDER BY name) AS paths,
           (SELECT count(*) FROM agent_mail.agents WHERE project_id = head.id) AS agent_count,
           last_event_at
    FROM agent_mail.projects head JOIN agent_mail.project_titles title ON title.project_id = head.id
    WHERE head.id = coalesce($1, head.id) ORDER BY last_event_at DESC, title.name`;
  return sql.rows({ text, values: [only ?? null] });
}
