import { setImmediate as nextTurn } from 'node:timers/promises';
import { chunksOf } from '../../common/collections.js';
import { addSeconds, type Instant } from '../../common/time.js';
import type { StoredEvent } from '../../core/events.js';
import { storedPages } from '../../store/event-log.js';
import type { OnProgress } from '../../store/progress.js';
import { readClock, readLastSeq } from '../../store/project-head.js';
import type { Queryable } from '../../store/sql.js';
import { together } from '../../store/together.js';
import { answerPages, type KeptAnswer, listKeysSince } from './redaction.queries.js';
import type { Redaction } from './redaction.rules.js';

/** An answer is stored under the time that its write began, which is never this long before. */
const LONGEST_WRITE_MS = 60_000;
/** Other calls get a turn after this many. */
const SEARCHED_AT_ONCE = 20;

async function filterInTurns<Row>(rows: Row[], isWanted: (row: Row) => boolean): Promise<Row[]> {
  const found: Row[] = [];
  for (const some of chunksOf(rows, SEARCHED_AT_ONCE)) {
    found.push(...some.filter(isWanted));
    await nextTurn();
  }
  return found;
}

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
    private readonly report: OnProgress,
  ) {}

  async look(db: Queryable): Promise<void> {
    const { projectId, redaction } = this;
    const [through, now] = await together([readLastSeq(db, projectId), readClock(db)]);
    for await (const events of storedPages(db, projectId, { after: this.through, through })) {
      const changes = (event: StoredEvent): boolean =>
        redaction.of(event.data, event) !== event.data;
      for (const { seq } of await filterInTurns(events, changes)) this.seqs.push(seq);
      this.report(`Searched ${events.at(-1)!.seq} of ${through} events.`);
    }
    if (this.answersSince) {
      for (const key of await listKeysSince(db, projectId, this.answersSince)) this.keys.add(key);
    } else {
      const changes = ({ answer }: KeptAnswer): boolean => redaction.of(answer) !== answer;
      for await (const page of answerPages(db, projectId))
        for (const { key } of await filterInTurns(page, changes)) this.keys.add(key);
    }
    this.through = through;
    this.answersSince = addSeconds(now, -LONGEST_WRITE_MS / 1000);
  }
}
