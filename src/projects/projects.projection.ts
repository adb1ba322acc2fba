import { isFolder } from '../protocol/project-name.js';
import type { Projection } from '../store/projection.js';
import { sql, type Statement } from '../store/sql.js';
import { insertRows, REPLACE, type Table } from '../store/tables.js';
import { ProjectName, ProjectTitle } from './projects.entities.js';
import { PROJECT_EVENTS, type ProjectEvent, type Renamed } from './projects.events.js';

function nameIn({ type, data }: ProjectEvent): Omit<ProjectName, 'project_id'> {
  if (type === 'project.created' || type === 'project.renamed') return data;
  return type === 'project.repo_tied'
    ? { name: data.repo, is_repo: true }
    : { name: data.path, is_repo: false };
}

function leaveNames(named: Table<ProjectName>, projectId: number, { data }: Renamed): Statement[] {
  const inProject = sql`${named.project_id} = ${projectId}`;
  return [
    // Clones go on giving the former name as their repository.
    sql`
      UPDATE ${named} SET ${named.is_repo} = true
      WHERE ${inProject} AND ${named.name} = ${data.from} AND ${!isFolder(data.from)}`,
    sql`DELETE FROM ${named} WHERE ${inProject} AND ${named.name} = ANY(${data.forget})`,
  ];
}

export const projectsProjection: Projection<ProjectEvent> = {
  name: 'projects',
  revision: 1,
  tables: [ProjectName, ProjectTitle],
  handles: PROJECT_EVENTS,
  apply(schema, project_id, events) {
    const named = schema.table(ProjectName);
    const statements: Statement[] = [];
    const names = new Map<string, ProjectName>();
    let title: ProjectTitle | undefined;
    for (const event of events) {
      const { name, is_repo } = nameIn(event);
      if (!names.has(name)) names.set(name, { project_id, name, is_repo });
      if (event.type !== 'project.path_added') title = { project_id, name, has_repo: is_repo };
      if (event.type !== 'project.renamed') continue;
      statements.push(
        ...insertRows(named, [...names.values()], {}),
        ...leaveNames(named, project_id, event),
      );
      names.clear();
    }
    return [
      ...statements,
      ...insertRows(named, [...names.values()], {}),
      ...insertRows(schema.table(ProjectTitle), title ? [title] : [], {
        name: REPLACE,
        has_repo: REPLACE,
      }),
    ];
  },
};
