import { setImmediate as nextTurn } from 'node:timers/promises';
import { chunksOf } from '../../core/collections.js';
import type { Instant } from '../../core/time.js';
import { together } from '../../core/together.js';
import { storedPages } from '../../store/event-log.js';
import type { Report } from '../../store/progress.js';
import { readClock, readLastSeq } from '../../store/project-head.js';
import type { Queryable } from '../../store/sql.js';
import { answerPages, listKeysSince } from './redaction.queries.js';
import type { Redaction } from './redaction.rules.js';

/** An answer is stored under the time that its write began, which is never this long before. */
const LONGEST_WRITE_MS = 60_000;
/** Other calls get a turn after this many. */
const SEARCHED_AT_ONCE = 20;

/** Finds what a redaction would change. Each look goes on where the last one ended. */
export class Search {
  readonly seqs: number[] = [];
  /** The stored answers that may have the text. */
  readonly keys = new Set<string>();
  private through = 0;
  private answersSince?: Instant;

  constructor(
    private readonly projectId: number,
    private readonly redaction: Redaction,
    private readonly report: Report,
  ) {}

  async look(db: Queryable): Promise<void> {
    const { projectId } = this;
    const [through, now] = await together([readLastSeq(db, projectId), readClock(db)]);
    for await (const events of storedPages(db, projectId, { after: this.through, through })) {
      for (const { seq } of await this.changing(events, ({ data }) => data)) this.seqs.push(seq);
      this.report(`Searched ${events.at(-1)!.seq} of ${through} events.`);
    }
    if (this.answersSince) {
      for (const key of await listKeysSince(db, projectId, this.answersSince)) this.keys.add(key);
    } else {
      for await (const page of answerPages(db, projectId))
        for (const { key } of await this.changing(page, ({ answer }) => answer)) this.keys.add(key);
    }
    this.through = through;
    this.answersSince = new Date(Date.parse(now) - LONGEST_WRITE_MS).toISOString();
  }

  private async changing<Row>(rows: Row[], valueOf: (row: Row) => unknown): Promise<Row[]> {
    const found: Row[] = [];
    for (const some of chunksOf(rows, SEARCHED_AT_ONCE)) {
      found.push(...some.filter((row) => this.redaction.of(valueOf(row)) !== valueOf(row)));
      await nextTurn();
    }
    return found;
  }
}
