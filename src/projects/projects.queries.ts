import type { Sql } from '../store/sql.js';
import type { ProjectTitle } from './projects.entities.js';

export function findProjectsNamed(
  sql: Sql,
  names: string[],
): Promise<(ProjectTitle & { reached_by: string })[]> {
  return sql.rows({
    text: `
      SELECT title.*, named.name AS reached_by
      FROM agent_mail.project_names named JOIN agent_mail.project_titles title USING (project_id)
      WHERE named.name = ANY(ARRAY(SELECT json_array_elements_text($1)))`,
    // Given an array, PostgreSQL would plan for its length on every call.
    values: [JSON.stringify(names)],
  });
}

export async function readTitle(sql: Sql, projectId: number): Promise<ProjectTitle | undefined> {
  const text = 'SELECT * FROM agent_mail.project_titles WHERE project_id = $1';
  return (await sql.rows<ProjectTitle>({ text, values: [projectId] }))[0];
}

/** Names span projects, so whoever changes one takes this lock until its transaction ends. */
export async function lockNames(sql: Sql): Promise<void> {
  await sql.rows({ text: `SELECT pg_advisory_xact_lock(hashtext('agent_mail.project_names'))` });
}
