import { and, select, sql, type Queryable, type Statement } from '../sql.js';
import { ProjectHead, Rebuild } from '../store.entities.js';
import { selectAll, tableOf } from '../tables.js';

const rebuild = tableOf(Rebuild);

/** The rebuilds of one project or of all, the shortest log first. */
export function listRebuilds(
  db: Queryable,
  projectId?: number,
): Promise<(Rebuild & Pick<ProjectHead, 'last_seq'>)[]> {
  const head = tableOf(ProjectHead, 'head');
  return db.rows(sql`
    SELECT ${selectAll(rebuild)}, ${select(head.last_seq)}
    FROM ${rebuild} JOIN ${head} ON ${head.id} = ${rebuild.project_id}
    WHERE true ${and(rebuild.project_id, '=', projectId)} ORDER BY ${head.last_seq}`);
}

/** Notes how far a rebuild has come, or that it is done. */
export function saveProgress(
  { project_id, projection }: Rebuild,
  through: number | 'done',
): Statement {
  const which = sql`${rebuild.project_id} = ${project_id} AND ${rebuild.projection} = ${projection}`;
  return through === 'done'
    ? sql`DELETE FROM ${rebuild} WHERE ${which}`
    : sql`UPDATE ${rebuild} SET ${rebuild.through_seq} = ${through} WHERE ${which}`;
}
