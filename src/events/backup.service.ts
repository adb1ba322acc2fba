import { Injectable } from '@nestjs/common';
import { quote } from '../common/text.js';
import { NoInput, ProjectInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import { PathError } from '../files/patterns/spelling.js';
import { listOwnNames, lockNames, readTitles } from '../projects/projects.queries.js';
import { Problem } from '../protocol/problem.js';
import type { Call, ProjectCall, ProjectRef } from '../store/call.js';
import { Catalogue } from '../store/catalogue.js';
import { Database } from '../store/database.js';
import { storedPages } from '../store/event-log.js';
import { isRefusalOfData } from '../store/failures.js';
import { readLastSeq } from '../store/project-head.js';
import { Replayer } from '../store/replay/replayer.js';
import type { Queryable } from '../store/sql.js';
import { ImportAnswer } from './events.answers.js';
import { badExport, eventLine, headerLine } from './export-format.js';
import { readExport } from './export-reader.js';
import { withSpooled } from './upload-spool.js';

const JSON_LINES = 'application/x-ndjson';

/**
 * Its own name must be free here, and no other project may have its repository. `imported` are the
 * projects before it in the same file, whose folders it shared already where they came from.
 */
async function requireUnusedNames(
  db: Queryable,
  projectId: number,
  imported: Set<number>,
): Promise<void> {
  const title = (await readTitles(db, [String(projectId)]))[0]!.name;
  const own = (await listOwnNames(db, projectId)).filter(
    ({ name, is_repo }) => is_repo || name === title,
  );
  const reached = await lockNames(
    db,
    own.map(({ name }) => name),
  );
  const taken = own.find(({ name }, index) =>
    reached[index]?.some((other) => {
      if (other.project_id === projectId) return false;
      if (imported.has(other.project_id)) return other.name === title;
      return name === title || other.is_repo || other.name === name;
    }),
  );
  if (!taken) return;
  throw new Problem(
    'project_mismatch',
    `${quote(taken.name)} already names a project here. Nothing was imported.`,
    { hint: 'Import into a database that does not have this project, or delete it there first.' },
  );
}

const inconsistent = (detail: string): Problem =>
  badExport(`The events do not make a consistent project: ${detail}.`);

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
      'Create the projects of an export, sent as the body. It is all or nothing, and keeps ids and times.',
    access: 'admin',
    upload: JSON_LINES,
    input: NoInput,
    answer: ImportAnswer,
  })
  async importProject(_input: NoInput, { upload }: Call): Promise<ImportAnswer> {
    try {
      return await withSpooled(upload!, (chunks) => this.restore(chunks));
    } catch (error) {
      if (error instanceof PathError) throw badExport(`A reservation's path ${error.message}.`);
      throw isRefusalOfData(error) ? inconsistent(error.message) : error;
    }
  }

  private async restore(chunks: AsyncIterable<Buffer>): Promise<ImportAnswer> {
    const logs = readExport(chunks, this.catalogue.events);
    const imported = new Set<number>();
    const events = await this.replayer.restore(logs, async (db, projectId, [state]) => {
      if (state) throw inconsistent(state.detail);
      await requireUnusedNames(db, projectId, imported);
      imported.add(projectId);
    });
    return { events, projects: logs.projects };
  }

  /** Only a redaction changes the log, and only its text, so pages read at different times fit together. */
  private async *linesOf({ id, name }: ProjectRef, through: number): AsyncGenerator<string> {
    yield headerLine(name, through);
    for await (const events of storedPages(this.database.large.bulk, id, { after: 0, through }))
      yield events.map(eventLine).join('');
    // Throws if the project was deleted meanwhile, so that what is left cannot pass for whole.
    await readLastSeq(this.database, id);
  }
}
