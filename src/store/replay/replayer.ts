import { Injectable } from '@nestjs/common';
import type { Logged, StoredEvent } from '../../core/events.js';
import { Catalogue } from '../catalogue.js';
import type { Connection } from '../connection.js';
import { Database } from '../database.js';
import { appendEvents, EventLog } from '../event-log.js';
import {
  advanceHead,
  COMMIT,
  createProjectHead,
  lockHistory,
  lockProject,
  readLastSeq,
} from '../project-head.js';
import { project, type Projection } from '../projection.js';
import { computed, replanned, sql, type Queryable, type Statement } from '../sql.js';
import type { Counters } from '../store.entities.js';
import { nameOfTable, REAL_TABLES, tableOf, type Schema } from '../tables.js';
import { Rebuilds } from './rebuilds.js';
import { SCRATCH_TABLES, ScratchTable, type Difference } from './scratch-tables.js';

type LastEvent = Pick<Logged, 'seq' | 'at'>;

/** What a module's check found. */
export interface ImpossibleState {
  table: string;
  detail: string;
}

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
    private readonly catalogue: Catalogue,
    private readonly eventLog: EventLog,
    private readonly rebuilds: Rebuilds,
  ) {}

  /**
   * Compares the read models with a replay into temporary tables, without blocking writers. If they
   * agree, it looks for faults of the log itself.
   */
  async verify(projectId: number): Promise<Difference[]> {
    await this.rebuilds.untilDone(projectId);
    return this.inLongTransaction(async (connection) => {
      await connection.rows({
        text: 'BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL statement_timeout = 0',
      });
      const { tables } = await this.replayAside(connection, projectId);
      const differences: Difference[] = [];
      for (const table of tables) differences.push(...(await table.compare()));
      // Rows that differ from the log say nothing about the log.
      const states = differences.length === 0 ? await this.check(connection, projectId) : [];
      await connection.rows({ text: 'ROLLBACK' });
      for (const { table, detail } of states)
        differences.push({
          table,
          missing: 0,
          unexpected: 1,
          example: `In the log itself, ${detail}.`,
        });
      return differences;
    });
  }

  /** Mends the read models in one transaction, and returns how many events it replayed. */
  async rebuild(projectId: number): Promise<number> {
    await this.rebuilds.untilDone(projectId);
    return this.inLongTransaction(async (connection) => {
      await connection.begin('long');
      // A replay from before a redaction would bring the text back.
      await connection.rows(lockHistory(projectId));
      const { tables, last } = await this.replayAside(connection, projectId);
      // Writers wait only from here on: for what they added meanwhile, and for the comparison.
      const head = await lockProject(connection, projectId, this.catalogue);
      const latest = await this.fillScratchTables(connection, projectId, last?.seq ?? 0);
      for (const table of tables) await table.mend();
      const events = await this.setHead(connection, projectId, head.counters, latest ?? last);
      await connection.rows(COMMIT);
      return events;
    });
  }

  /**
   * Creates a project from each whole log, all or nothing, and returns how many events they have.
   * `admit` has the last word on each.
   */
  restore(
    logs: AsyncIterable<AsyncIterable<StoredEvent[]>>,
    admit: (db: Queryable, projectId: number, states: ImpossibleState[]) => Promise<void>,
  ): Promise<number> {
    return this.inLongTransaction(async (connection) => {
      await connection.begin('long');
      let total = 0;
      for await (const pages of logs) {
        const projectId = await createProjectHead(connection);
        const { counters } = await lockProject(connection, projectId, this.catalogue);
        const last = await this.replay(connection, pages, (events) => [
          appendEvents(projectId, events),
          ...this.project(REAL_TABLES, projectId, this.eventLog.upcast(events)),
        ]);
        await admit(connection, projectId, await this.check(connection, projectId));
        total += await this.setHead(connection, projectId, counters, last);
      }
      await connection.rows(COMMIT);
      return total;
    });
  }

  private async check(db: Queryable, projectId: number): Promise<ImpossibleState[]> {
    const found: ImpossibleState[] = [];
    for (const check of this.catalogue.checks) {
      const detail = await check.find(db, projectId);
      if (detail) found.push({ table: nameOfTable(check.table), detail });
    }
    return found;
  }

  private async replayAside(
    connection: Connection,
    projectId: number,
  ): Promise<{ tables: ScratchTable[]; last?: LastEvent }> {
    const tables = this.catalogue.projections
      .flatMap((projection) => projection.tables)
      .map((entity) => new ScratchTable(connection, projectId, entity));
    for (const table of tables) await table.create();
    return { tables, last: await this.fillScratchTables(connection, projectId, 0) };
  }

  private async fillScratchTables(
    connection: Connection,
    projectId: number,
    after: number,
  ): Promise<LastEvent | undefined> {
    const through = await readLastSeq(connection, projectId);
    return this.replay(
      connection,
      this.eventLog.pages(connection, projectId, { after, through }),
      (events) => this.project(SCRATCH_TABLES, projectId, events).map(replanned),
    );
  }

  private inLongTransaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.database.inTransaction((connection) => {
      connection.giveUpAfter(0);
      return work(connection);
    });
  }

  private project(schema: Schema, projectId: number, events: Logged[]): Statement[] {
    return this.catalogue.projections.flatMap((each) => project(each, schema, projectId, events));
  }

  /** Prepares each page while the database writes the one before. Returns the last event. */
  private async replay<E extends LastEvent>(
    connection: Connection,
    pages: AsyncIterable<E[]>,
    statementsFor: (events: E[]) => Statement[],
  ): Promise<E | undefined> {
    let last: E | undefined;
    let writing: Promise<unknown> = Promise.resolve();
    try {
      for await (const events of readAhead(pages)) {
        const statements = statementsFor(events);
        await writing;
        writing = connection.pipeline(statements);
        // Its failure is reported where it is awaited, a page later.
        writing.catch(() => {});
        last = events.at(-1) ?? last;
      }
    } finally {
      await writing;
    }
    return last;
  }

  private async setHead(
    connection: Connection,
    projectId: number,
    before: Counters,
    last: LastEvent | undefined,
  ): Promise<number> {
    const counters = { ...before };
    for (const { numbered } of this.catalogue.projections) {
      if (numbered)
        counters[nameOfTable(numbered)] = await readLastId(connection, projectId, numbered);
    }
    await connection.rows(advanceHead(projectId, last?.seq ?? 0, last?.at ?? null, counters));
    return last?.seq ?? 0;
  }
}

async function readLastId(
  db: Queryable,
  projectId: number,
  entity: NonNullable<Projection['numbered']>,
): Promise<number> {
  const table = tableOf(entity);
  const lastId = computed<{ last_id: number }>`coalesce(max(${table.id}), 0) AS last_id`;
  const [row] = await db.rows(
    sql`SELECT ${lastId} FROM ${table} WHERE ${table.project_id} = ${projectId}`,
  );
  return row!.last_id;
}
