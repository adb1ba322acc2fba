import { Parameters, type Sql } from '../store/sql.js';
import type { TokenDescription } from './tokens.answers.js';

export function describeTokens(
  sql: Sql,
  { id, projectId }: { id?: number; projectId?: number },
): Promise<TokenDescription[]> {
  const parameters = new Parameters();
  const text = `
    SELECT id, title.name AS project_path, agent_name, read_only, label, created_at, revoked_at
    FROM agent_mail.tokens LEFT JOIN agent_mail.project_titles title USING (project_id)
    WHERE true ${parameters.and('id =', id)} ${parameters.and('project_id =', projectId)} ORDER BY id`;
  return sql.rows({ text, values: parameters.values });
}
