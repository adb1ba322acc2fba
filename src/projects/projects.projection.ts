import type { Projection } from '../store/projection.js';
import { insertRows, REPLACE } from '../store/tables.js';
import { ProjectName, ProjectTitle } from './projects.entities.js';
import { PROJECT_EVENTS, type ProjectEvent } from './projects.events.js';

function nameIn(event: ProjectEvent): Omit<ProjectName, 'project_id'> {
  if (event.type === 'project.created') return event.data;
  return event.type === 'project.repo_tied'
    ? { name: event.data.repo, is_repo: true }
    : { name: event.data.path, is_repo: false };
}

export const projectsProjection: Projection<ProjectEvent> = {
  name: 'projects',
  revision: 1,
  tables: [ProjectName, ProjectTitle],
  handles: PROJECT_EVENTS,
  apply(schema, project_id, events) {
    const names = new Map<string, ProjectName>();
    let title: ProjectTitle | undefined;
    for (const event of events) {
      const { name, is_repo } = nameIn(event);
      if (!names.has(name)) names.set(name, { project_id, name, is_repo });
      if (event.type !== 'project.path_added') title = { project_id, name, has_repo: is_repo };
    }
    return [
      ...insertRows(schema.table(ProjectName), [...names.values()], {}),
      ...insertRows(schema.table(ProjectTitle), title ? [title] : [], {
        name: REPLACE,
        has_repo: REPLACE,
      }),
    ];
  },
};
