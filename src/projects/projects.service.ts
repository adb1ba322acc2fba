import { Injectable } from '@nestjs/common';
import { nearNames } from '../core/near-names.js';
import type { Call, Principal, ProjectRef } from '../core/operation.js';
import { fieldProblem } from '../core/problem.js';
import { isFolder } from '../core/project-name.js';
import { quote } from '../core/text.js';
import { Database } from '../store/database.js';
import { createProjectHead } from '../store/project-head.js';
import type { Queryable } from '../store/sql.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { ProjectName } from './projects.entities.js';
import { findProjectsNamed, lockNames, readTitle } from './projects.queries.js';
import { admit, admitToOwnProject, chooseProject, type Admission } from './projects.rules.js';
import { SharedLookup } from './shared-lookup.js';

export interface ProjectNames {
  project_path: string;
  repo?: string;
}

@Injectable()
export class ProjectsService {
  private readonly byName = new SharedLookup(
    (names) => findProjectsNamed(this.database, names),
    (project) => project.reached_by,
  );

  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  /** The project that a canonical name means to this caller. To a bound token no other exists. */
  async resolve(name: string, { projectId }: Principal): Promise<ProjectRef> {
    const reached = await this.byName.find(name);
    const visible = reached.filter(({ project_id }) => project_id === (projectId ?? project_id));
    const project = chooseProject(name, visible);
    if (project) return { id: project.project_id, name: project.name };

    const known = (await this.namesOf(projectId)).map((row) => row.name);
    throw fieldProblem('unknown_project', 'project_path', `No project is named ${quote(name)}.`, {
      action: 'start_project',
      suggestions: nearNames(name, known),
    });
  }

  /** The names of one project, or of all. */
  namesOf(projectId: number | undefined): Promise<ProjectName[]> {
    const where = projectId === undefined ? {} : { project_id: projectId };
    return this.database.orm((orm) => orm.find(ProjectName, { where, order: { name: 'ASC' } }));
  }

  async foldersOf(projectId: number): Promise<string[]> {
    return (await this.namesOf(projectId)).map(({ name }) => name).filter(isFolder);
  }

  /** Runs a session's first command in its project, creating or naming that in the same step. */
  async enter<T>(
    names: ProjectNames,
    { principal, bytes, retry }: Call,
    run: (tx: Transaction, admission: Admission) => Promise<T>,
  ): Promise<T> {
    const known = await this.admit(this.database, names, principal);
    if (known.projectId !== undefined && known.events.length === 0) {
      return this.writer.submit(known.projectId, { bytes, retry, run: (tx) => run(tx, known) });
    }
    return this.writer.submitAlone(async (db) => {
      await lockNames(db);
      const admission = await this.admit(db, names, principal);
      const recordNamesAndRun = (tx: Transaction): Promise<T> => {
        tx.record(admission.events);
        return run(tx, admission);
      };
      return {
        projectId: admission.projectId ?? (await createProjectHead(db)),
        command: { retry, run: recordNamesAndRun },
      };
    });
  }

  private async admit(
    db: Queryable,
    { project_path: path, repo }: ProjectNames,
    { projectId }: Principal,
  ): Promise<Admission> {
    const reached = await findProjectsNamed(db, [path, repo ?? path]);
    const given = {
      path,
      repo,
      reachedByPath: reached.filter(({ reached_by }) => reached_by === path),
      reachedByRepo: reached.filter(({ reached_by }) => reached_by === repo),
    };
    return projectId === undefined
      ? admit(given)
      : admitToOwnProject(given, (await readTitle(db, projectId))!);
  }
}
