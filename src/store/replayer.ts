import { Injectable } from '@nestjs/common';
import type { Logged } from '../core/events.js';
import type { Connection } from './connection.js';
import { Database } from './database.js';
import { appendEvents, eventPages } from './event-log.js';
import {
  advanceHead,
  COMMIT,
  createProjectHead,
  lockProject,
  readLastSeq,
  type Counters,
} from './project-head.js';
import { project, Projections } from './projection.js';
import { onScratchTables, ScratchTable, type Difference } from './scratch-tables.js';
import type { Sql, Statement } from './sql.js';
import { versionOf } from './transaction.js';

/** Asks for each page before the previous one is handed over, so it is not stuck behind writes. */
async function* readAhead<T>(pages: AsyncIterable<T>): AsyncGenerator<T> {
  const iterator = pages[Symbol.asyncIterator]();
  try {
    for (let page = await iterator.next(); !page.done;) {
      const next = iterator.next();
      next.catch(() => {});
      yield page.value;
      page = await next;
    }
  } finally {
    await iterator.return?.();
  }
}

/** Makes read models from the log alone. It only projects, so no notice is sent again. */
@Injectable()
export class Replayer {
  constructor(
    private readonly database: Database,
    private readonly projections: Projections,
  ) {}

  /**
   * Compares the read models with a replay into temporary tables, without blocking writers. If they
   * agree, `inspect` looks for faults of the log itself.
   */
  verify(projectId: number, inspect: (sql: Sql) => Promise<Difference[]>): Promise<Difference[]> {
    return this.inLongTransaction(async (connection) => {
      await connection.rows({
        text: 'BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL statement_timeout = 0',
      });
      const { tables } = await this.replayAside(connection, projectId);
      const differences: Difference[] = [];
      for (const table of tables) differences.push(...(await table.compare()));
      // Rows that differ from the log say nothing about the log.
      if (differences.length === 0) differences.push(...(await inspect(connection)));
      await connection.rows({ text: 'ROLLBACK' });
      return differences;
    });
  }

  /** Mends the read models in one transaction, and returns how many events it replayed. */
  rebuild(projectId: number): Promise<number> {
    return this.inLongTransaction(async (connection) => {
      await connection.begin('long');
      const { tables, last } = await this.replayAside(connection, projectId);
      // Writers wait only from here on: for what they added meanwhile, and for the comparison.
      const head = await lockProject(connection, projectId);
      const latest = await this.fillScratchTables(connection, projectId, last?.seq ?? 0);
      for (const table of tables) await table.mend();
      return this.finish(connection, projectId, head.counters, latest ?? last);
    });
  }

  /** Creates a project from a whole log, all or nothing. `admit` has the last word. */
  restore(
    pages: AsyncIterable<Logged[]>,
    admit: (sql: Sql, projectId: number) => Promise<void>,
  ): Promise<number> {
    return this.inLongTransaction(async (connection) => {
      await connection.begin('long');
      const projectId = await createProjectHead(connection);
      const last = await this.replay(connection, pages, (events) => [
        appendEvents(projectId, events),
        ...this.project(projectId, events),
      ]);
      await admit(connection, projectId);
      return this.finish(connection, projectId, {}, last);
    });
  }

  private async replayAside(
    connection: Connection,
    projectId: number,
  ): Promise<{ tables: ScratchTable[]; last?: Logged }> {
    const tables: ScratchTable[] = [];
    for (const name of this.projections.all.flatMap((projection) => projection.tables))
      tables.push(await ScratchTable.create(connection, projectId, name));
    return { tables, last: await this.fillScratchTables(connection, projectId, 0) };
  }

  private async fillScratchTables(
    connection: Connection,
    projectId: number,
    after: number,
  ): Promise<Logged | undefined> {
    const through = await readLastSeq(connection, projectId);
    return this.replay(
      connection,
      eventPages(connection, projectId, { after, through }),
      (events) => this.project(projectId, events).map(onScratchTables),
    );
  }

  private inLongTransaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.database.inTransaction((connection) => {
      connection.giveUpAfter(0);
      return work(connection);
    });
  }

  private project(projectId: number, events: Logged[]): Statement[] {
    return this.projections.all.flatMap((projection) => project(projection, projectId, events));
  }

  /** Prepares each page while the database writes the one before. Returns the last event. */
  private async replay(
    connection: Connection,
    pages: AsyncIterable<Logged[]>,
    statementsFor: (events: Logged[]) => Statement[],
  ): Promise<Logged | undefined> {
    let last: Logged | undefined;
    let writing: Promise<unknown> = Promise.resolve();
    try {
      for await (const events of readAhead(pages)) {
        const statements = statementsFor(events);
        await writing;
        writing = connection.pipeline(statements);
        // Its failure is reported where it is awaited, a page later.
        writing.catch(() => {});
        last = events.at(-1);
      }
    } finally {
      await writing;
    }
    return last;
  }

  private async finish(
    connection: Connection,
    projectId: number,
    before: Counters,
    last: Logged | undefined,
  ): Promise<number> {
    const counters = { ...before };
    for (const projection of this.projections.all) {
      // A new version makes every instance forget what it remembered of the old rows.
      counters[versionOf(projection)] = (counters[versionOf(projection)] ?? 0) + 1;
      if (projection.numbered)
        counters[projection.numbered] = await readLastId(
          connection,
          projectId,
          projection.numbered,
        );
    }
    await connection.pipeline([
      advanceHead(projectId, last?.seq ?? 0, last?.at ?? null, counters),
      COMMIT,
    ]);
    return last?.seq ?? 0;
  }
}

async function readLastId(sql: Sql, projectId: number, table: string): Promise<number> {
  const [row] = await sql.rows<{ id: number }>({
    text: `SELECT coalesce(max(id), 0) AS id FROM agent_mail.${table} WHERE project_id = $1`,
    values: [projectId],
  });
  return row!.id;
}
