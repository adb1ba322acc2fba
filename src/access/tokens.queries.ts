import { ProjectTitle } from '../projects/projects.entities.js';
import { and, anyOf, computed, select, sql, type Queryable } from '../store/sql.js';
import { selectAll, tableOf } from '../store/tables.js';
import type { TokenDescription } from './tokens.answers.js';
import { Token } from './tokens.entities.js';

const token = tableOf(Token, 'token');
const title = tableOf(ProjectTitle, 'title');

export function describeTokens(
  db: Queryable,
  { id, projectId }: { id?: number; projectId?: number },
): Promise<TokenDescription[]> {
  return db.rows(sql`
    SELECT ${select(token.id)}, ${computed<{ project_path: string | null }>`${title.name} AS project_path`},
           ${select(token.agent_name, token.read_only, token.label, token.created_at, token.revoked_at)}
    FROM ${token} LEFT JOIN ${title} ON ${title.project_id} = ${token.project_id}
    WHERE true ${and(token.id, '=', id)} ${and(token.project_id, '=', projectId)} ORDER BY ${token.id}`);
}

export function findValidTokens(db: Queryable, hashes: string[]): Promise<Token[]> {
  return db.rows(sql`
    SELECT ${selectAll(token)} FROM ${token} WHERE ${token.hash} = ${anyOf(hashes)} AND ${token.revoked_at} IS NULL`);
}
