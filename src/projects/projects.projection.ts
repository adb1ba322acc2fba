import type { Projection } from '../store/projection.js';
import { insertRows } from '../store/sql.js';
import type { ProjectName, ProjectTitle } from './projects.entities.js';
import { PathAdded, ProjectCreated, RepoTied, type ProjectEvent } from './projects.events.js';

function nameIn(event: ProjectEvent): Omit<ProjectName, 'project_id'> {
  if (event.type === 'project.created') return event.data;
  return event.type === 'project.repo_tied'
    ? { name: event.data.repo, is_repo: true }
    : { name: event.data.path, is_repo: false };
}

export const projectsProjection: Projection<ProjectEvent> = {
  name: 'projects',
  tables: ['project_names', 'project_titles'],
  handles: [ProjectCreated, PathAdded, RepoTied],
  apply(project_id, events) {
    const names = new Map<string, ProjectName>();
    let title: ProjectTitle | undefined;
    for (const event of events) {
      const { name, is_repo } = nameIn(event);
      if (!names.has(name)) names.set(name, { project_id, name, is_repo });
      if (event.type !== 'project.path_added') title = { project_id, name, has_repo: is_repo };
    }
    return [
      ...insertRows('project_names', [...names.values()], 'ON CONFLICT DO NOTHING'),
      ...insertRows(
        'project_titles',
        title ? [title] : [],
        'ON CONFLICT (project_id) DO UPDATE SET name = excluded.name, has_repo = excluded.has_repo',
      ),
    ];
  },
};
