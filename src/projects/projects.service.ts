import { Injectable } from '@nestjs/common';
import { nearNames } from '../common/near-names.js';
import { quote } from '../common/text.js';
import type { Principal } from '../core/operation.js';
import { fieldProblem } from '../protocol/problem.js';
import type { ProjectRef } from '../store/call.js';
import { Database } from '../store/database.js';
import type { Finder } from '../store/lookups.js';
import { ProjectName } from './projects.entities.js';
import { projectsNamed } from './projects.queries.js';
import { chooseProject } from './projects.rules.js';

@Injectable()
export class ProjectsService {
  constructor(private readonly database: Database) {}

  /** The project that a canonical name means to this caller. To a bound token no other exists. */
  async resolve(name: string, { projectId }: Principal, names: Finder): Promise<ProjectRef> {
    const reached = (await names.find(projectsNamed(name))) ?? [];
    const visible = reached.filter(({ project_id }) => project_id === (projectId ?? project_id));
    const project = chooseProject(name, visible);
    if (project) return { id: project.project_id, name: project.name };

    const where = projectId === undefined ? {} : { project_id: projectId };
    const known = await this.database.orm((orm) =>
      orm.find(ProjectName, { where, order: { name: 'ASC' } }),
    );
    throw fieldProblem('unknown_project', 'project_path', `No project is named ${quote(name)}.`, {
      action: 'start_project',
      suggestions: nearNames(
        name,
        known.map((row) => row.name),
      ),
    });
  }
}
