import { groupBy } from '../common/collections.js';
import { commonSpelling, spellingsOf } from '../common/folder-spellings.js';
import { isFolder } from '../protocol/project-name.js';
import { defineLookup, inOrderOf } from '../store/lookups.js';
import { anyOf, select, sql, type Queryable } from '../store/sql.js';
import { selectAll, tableOf } from '../store/tables.js';
import { together } from '../store/together.js';
import { ProjectName, ProjectTitle, type ReachedProject } from './projects.entities.js';
import { projectsProjection } from './projects.projection.js';

const title = tableOf(ProjectTitle, 'title');
const named = tableOf(ProjectName, 'named');
const TITLE = selectAll(title);

/** For each name, the projects that it reaches, if it reaches any. */
export type Reached = ReachedProject[] | undefined;

async function findProjectsNamed(db: Queryable, names: string[]): Promise<Reached[]> {
  const rows = await db.rows(sql`
    SELECT ${TITLE}, ${select(named.name.as('reached_by'), named.is_repo)}
    FROM ${named} JOIN ${title} ON ${title.project_id} = ${named.project_id}
    WHERE ${named.name} = ${anyOf(names.flatMap(spellingsOf))} ORDER BY ${title.project_id}`);
  const byName = groupBy(rows, ({ reached_by }) => reached_by);
  return names.map((name) =>
    spellingsOf(name)
      .map((spelling) => byName.get(spelling))
      .find(Boolean),
  );
}

/** Names span projects, so whoever gives one locks it until its transaction ends, and then reads. */
export async function lockNames(db: Queryable, names: string[]): Promise<Reached[]> {
  // In one order, so that two transactions cannot deadlock.
  const locking = db.rows(sql`
    SELECT pg_advisory_xact_lock(hashtext('agent_mail.project_names'), hashtext(name))
    FROM unnest(${names.map(commonSpelling).sort()}::text[]) AS name`);
  return (await together([locking, findProjectsNamed(db, names)]))[1];
}

export async function readTitles(
  db: Queryable,
  ids: string[],
): Promise<(ProjectTitle | undefined)[]> {
  const rows = await db.rows(
    sql`SELECT ${TITLE} FROM ${title} WHERE ${title.project_id} = ANY(${ids})`,
  );
  return inOrderOf(ids, rows, ({ project_id }) => String(project_id));
}

export function listOwnNames(db: Queryable, projectId: number): Promise<ProjectName[]> {
  return db.rows(sql`
    SELECT ${selectAll(named)} FROM ${named} WHERE ${named.project_id} = ${projectId} ORDER BY ${named.name}`);
}

async function readFolders(db: Queryable, ids: string[]): Promise<string[][]> {
  const rows = await db.rows(sql`
    SELECT ${select(named.project_id, named.name)} FROM ${named}
    WHERE ${named.project_id} = ANY(${ids}) ORDER BY ${named.name}`);
  const byId = groupBy(rows, ({ project_id }) => String(project_id));
  return ids.map((id) => (byId.get(id) ?? []).map(({ name }) => name).filter(isFolder));
}

export type KnownName = Pick<ProjectName, 'name'> & { project: string };

/** Only the newest, so that making a project stays quick. */
const NAMES_COMPARED = 5000;

function listNames(db: Queryable): Promise<KnownName[]> {
  return db.rows(sql`
    SELECT ${select(named.name, title.name.as('project'))}
    FROM ${named} JOIN ${title} ON ${title.project_id} = ${named.project_id}
    ORDER BY ${named.project_id} DESC LIMIT ${NAMES_COMPARED}`);
}

const projection = projectsProjection;

export const projectsNamed = defineLookup({ projection, load: findProjectsNamed });
/** For a command that may give this name to a project. In `needs`, a batch locks all in one statement. */
export const lockedProjectsNamed = defineLookup({ projection, load: lockNames });
export const KNOWN_NAMES = defineLookup({ projection, load: async (db) => [await listNames(db)] })(
  'all',
);
export const titleOf = defineLookup({ projection, load: readTitles }, (id: number) => String(id));
export const foldersOf = defineLookup({ projection, load: readFolders }, (id: number) =>
  String(id),
);
