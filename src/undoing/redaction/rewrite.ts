import { chunksOf } from '../../common/collections.js';
import type { Logged, StoredEvent } from '../../core/events.js';
import type { Catalogue } from '../../store/catalogue.js';
import { allowInLog, storedPages } from '../../store/event-log.js';
import type { OnProgress } from '../../store/progress.js';
import type { Projection } from '../../store/projection.js';
import { type Queryable, runAll } from '../../store/sql.js';
import { columnsOf, tableOf, updateRows } from '../../store/tables.js';
import { answerPages, readColumns, rewriteAnswers, rewriteEvents } from './redaction.queries.js';
import { FREE_TEXT, PLACES, type Redaction } from './redaction.rules.js';
import type { Search } from './search.js';

const KEYS_AT_ONCE = 1000;

/** Changes all that a search has found, in a transaction that has the project locked. */
export class Rewrite {
  constructor(
    private readonly db: Queryable,
    private readonly projectId: number,
    private readonly catalogue: Catalogue,
    private readonly redaction: Redaction,
    private readonly report: OnProgress,
  ) {}

  async run({ seqs, keys }: Search): Promise<void> {
    const { db, projectId, redaction } = this;
    await db.rows(allowInLog('UPDATE'));
    for await (const events of this.pages(seqs, 'the log')) {
      const redacted = events.map((event) => ({ ...event, data: redaction.of(event.data, event) }));
      await runAll(db, rewriteEvents(projectId, redacted));
    }
    for (const projection of this.catalogue.projections)
      await projection.amend?.(db, projectId, this.pagesFor(projection, seqs));
    await this.rewriteColumns();
    for (const some of chunksOf([...keys], KEYS_AT_ONCE)) {
      for await (const page of answerPages(db, projectId, some))
        await runAll(db, rewriteAnswers(this.changedAmong(page)));
    }
  }

  private async *pages(
    all: number[],
    what: string,
    types?: string[],
  ): AsyncGenerator<StoredEvent[]> {
    for (let done = 0; done < all.length; done += KEYS_AT_ONCE) {
      this.report(`Rewriting ${what}: ${done} of ${all.length} events.`);
      const seqs = all.slice(done, done + KEYS_AT_ONCE);
      yield* storedPages(this.db, this.projectId, { after: 0, seqs, types });
    }
  }

  private async *pagesFor({ name, handles }: Projection, seqs: number[]): AsyncGenerator<Logged[]> {
    const types = handles.map(({ type }) => type);
    for await (const events of this.pages(seqs, name, types))
      yield events.map((event) => this.catalogue.events.upcast(event));
  }

  /** Operational state, and read models that only copy text. */
  private async rewriteColumns(): Promise<void> {
    const { projectTables, projections } = this.catalogue;
    const amended = projections.flatMap((each) => (each.amend ? each.tables : []));
    for (const entity of projectTables.filter((each) => !amended.includes(each))) {
      const columns = columnsOf(entity).filter((name) => FREE_TEXT.includes(name));
      // Places are read only so that the answer can say where the text stays.
      const read = [...columns, ...columnsOf(entity).filter((name) => PLACES.includes(name))];
      if (read.length === 0) continue;
      const rows = this.changedAmong(await readColumns(this.db, this.projectId, entity, read));
      await runAll(this.db, updateRows(tableOf(entity), rows, columns as never[]));
    }
  }

  private changedAmong<Row>(rows: Row[]): Row[] {
    return rows.map((row) => this.redaction.of(row)).filter((row, at) => row !== rows[at]);
  }
}
