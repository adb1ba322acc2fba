import { select, sql, type Queryable } from '../store/sql.js';
import { selectAll, tableOf } from '../store/tables.js';
import { ProjectName, ProjectTitle } from './projects.entities.js';

const title = tableOf(ProjectTitle, 'title');
const named = tableOf(ProjectName, 'named');
const TITLE = selectAll(title);

export function findProjectsNamed(
  db: Queryable,
  names: string[],
): Promise<(ProjectTitle & { reached_by: string })[]> {
  // Given an array, PostgreSQL would plan for its length on every call.
  return db.rows(sql`
    SELECT ${TITLE}, ${select(named.name.as('reached_by'))}
    FROM ${named} JOIN ${title} ON ${title.project_id} = ${named.project_id}
    WHERE ${named.name} = ANY(ARRAY(SELECT json_array_elements_text(${JSON.stringify(names)})))`);
}

export async function readTitle(
  db: Queryable,
  projectId: number,
): Promise<ProjectTitle | undefined> {
  const query = sql`SELECT ${TITLE} FROM ${title} WHERE ${title.project_id} = ${projectId}`;
  return (await db.rows(query))[0];
}

/** Names span projects, so whoever changes one takes this lock until its transaction ends. */
export async function lockNames(db: Queryable): Promise<void> {
  await db.rows({ text: `SELECT pg_advisory_xact_lock(hashtext('agent_mail.project_names'))` });
}
