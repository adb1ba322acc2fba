import { SCHEMA_VERSION } from '../../migrations/index.js';
import { StartupError } from '../protocol/problem.js';
import type { Catalogue } from './catalogue.js';
import { computed, literal, sql, type Queryable, type Selection } from './sql.js';
import { ProjectHead, Rebuild, Revision } from './store.entities.js';
import { insertRows, REPLACE, selectAll, tableOf } from './tables.js';

export const DATABASE_IS_NEWER =
  'The database was upgraded by a newer agent-mail: upgrade this instance too.';

const stored = tableOf(Revision);

/** Whether a newer release has run here. Revisions only rise, so their sum shows any change. */
export function selectIsNewer({ revisions }: Catalogue): Selection<{ is_newer: boolean }> {
  const sum = [...revisions.values()].reduce((total, revision) => total + revision);
  return computed`(
    (SELECT max(timestamp) FROM agent_mail.migrations) > ${literal(SCHEMA_VERSION)}
    OR (SELECT sum(${stored.revision}) FROM ${stored}) > ${literal(sum)}) AS is_newer`;
}

/**
 * Records this release's revisions, which stops older instances, and lists each project for a
 * rebuild of the projections that have changed. It writes nothing if none has.
 */
export async function recordRevisions(db: Queryable, catalogue: Catalogue): Promise<void> {
  const ours = catalogue.revisions;
  const rows = await db.rows(sql`SELECT ${selectAll(stored)} FROM ${stored}`);
  if (rows.some(({ name, revision }) => revision > (ours.get(name) ?? 0)))
    throw new StartupError(DATABASE_IS_NEWER);
  const theirs = new Map(rows.map(({ name, revision }) => [name, revision]));
  const changed = [...ours].filter(([name, revision]) => revision !== theirs.get(name));
  if (changed.length === 0) return;

  const [head, rebuild] = [tableOf(ProjectHead), tableOf(Rebuild)];
  const projections = catalogue.projections
    .map(({ name }) => name)
    .filter((name) => ours.get(name) !== theirs.get(name));
  const revisions = changed.map(([name, revision]) => ({ name, revision }));
  // Writes under way end first, so the list has every project. Later ones see the revisions.
  await db.rows(sql`LOCK TABLE ${head} IN EXCLUSIVE MODE`);
  for (const statement of insertRows(stored, revisions, { revision: REPLACE }))
    await db.rows(statement);
  await db.rows(sql`
    INSERT INTO ${rebuild} (${rebuild.project_id}, ${rebuild.projection})
    SELECT ${head.id}, changed FROM ${head}, unnest(${projections}::text[]) AS changed
    ON CONFLICT (${rebuild.project_id}, ${rebuild.projection}) DO UPDATE SET ${rebuild.through_seq} = NULL`);
}
