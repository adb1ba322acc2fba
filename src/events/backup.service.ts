import { Injectable } from '@nestjs/common';
import { NoInput, ProjectInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import type { Call, ProjectCall, ProjectRef } from '../store/call.js';
import { Problem } from '../core/problem.js';
import { quote } from '../core/text.js';
import { PathError } from '../files/patterns/spelling.js';
import { lockNames, readTitles } from '../projects/projects.queries.js';
import { Catalogue } from '../store/catalogue.js';
import { Database } from '../store/database.js';
import { storedPages } from '../store/event-log.js';
import { isRefusalOfData } from '../store/failures.js';
import { readLastSeq } from '../store/project-head.js';
import { Replayer, type ImpossibleState } from '../store/replay/replayer.js';
import type { Queryable } from '../store/sql.js';
import { ReplayAnswer } from './events.answers.js';
import { badExport, eventLine, headerLine } from './export-format.js';
import { readExport } from './export-reader.js';
import { withSpooled } from './upload-spool.js';

const JSON_LINES = 'application/x-ndjson';

async function requireUnusedName(db: Queryable, projectId: number): Promise<void> {
  const { name } = (await readTitles(db, [String(projectId)]))[0]!;
  const [reached = []] = await lockNames(db, [name]);
  if (reached.every(({ project_id }) => project_id === projectId)) return;
  throw new Problem(
    'project_mismatch',
    `${quote(name)} already names a project here. Nothing was imported.`,
    { hint: 'Import into a database that does not have this project.' },
  );
}

const inconsistent = (detail: string): Problem =>
  badExport(`The events do not make a consistent project: ${detail}.`);

async function admit(db: Queryable, projectId: number, [state]: ImpossibleState[]): Promise<void> {
  if (state) throw inconsistent(state.detail);
  await requireUnusedName(db, projectId);
}

@Injectable()
export class BackupService {
  constructor(
    private readonly database: Database,
    private readonly catalogue: Catalogue,
    private readonly replayer: Replayer,
  ) {}

  @Operation({
    name: 'export_project',
    route: 'GET /api/admin/export',
    description:
      "Download a project's whole log as JSON Lines: a backup, or the way to another database.",
    access: 'admin',
    input: ProjectInput,
    streams: JSON_LINES,
  })
  async exportProject(
    _input: ProjectInput,
    { project }: ProjectCall,
  ): Promise<AsyncIterable<string>> {
    return this.linesOf(project, await readLastSeq(this.database, project.id));
  }

  @Operation({
    name: 'import_project',
    route: 'POST /api/admin/import',
    description:
      'Create a project from an export, sent as the body. It is all or nothing, and keeps ids and times.',
    access: 'admin',
    upload: JSON_LINES,
    input: NoInput,
    answer: ReplayAnswer,
  })
  async importProject(_input: NoInput, { upload }: Call): Promise<ReplayAnswer> {
    try {
      return {
        events: await withSpooled(upload!, (chunks) =>
          this.replayer.restore(readExport(chunks, this.catalogue.events), admit),
        ),
      };
    } catch (error) {
      if (error instanceof PathError) throw badExport(`A reservation's path ${error.message}.`);
      throw isRefusalOfData(error) ? inconsistent(error.message) : error;
    }
  }

  /** The log never changes, so pages read at different times are one snapshot. */
  private async *linesOf({ id, name }: ProjectRef, through: number): AsyncGenerator<string> {
    yield headerLine(name, through);
    for await (const events of storedPages(this.database.apart, id, { after: 0, through }))
      yield events.map(eventLine).join('');
  }
}
