import { Injectable } from '@nestjs/common';
import type { Logged, StoredEvent } from '../core/events.js';
import { Catalogue } from './catalogue.js';
import { and, andIn, computed, select, sql, type Queryable, type Statement } from './sql.js';
import { EventRecord } from './store.entities.js';
import { recordset, tableOf } from './tables.js';

/** A page stops growing here, so that large messages cannot fill memory. */
export const PAGE_BYTES = 2 * 1024 * 1024;
const REPLAY_PAGE_SIZE = 1000;

const event = tableOf(EventRecord);
const ENVELOPE = select(event.seq, event.type, event.version, event.at, event.agent_name);

export function appendEvents(projectId: number, events: StoredEvent[]): Statement {
  const rows: Omit<EventRecord, 'project_id' | 'bytes'>[] = events;
  return sql`
    INSERT INTO ${event} (${event.project_id}, ${ENVELOPE}, ${event.bytes}, ${event.data})
    SELECT ${projectId}, ${ENVELOPE}, octet_length(${event.data}::text), ${event.data}
    FROM ${recordset(event, rows)}`;
}

/** Lifts the log's guard against one kind of statement, until the transaction ends. */
export const allowInLog = (kind: 'UPDATE' | 'DELETE'): Statement =>
  sql`SELECT set_config('agent_mail.log_allows', ${kind}, true)`;

/** The events in `(after, through]`. */
export interface EventRange {
  after: number;
  through?: number;
  types?: string[];
  seqs?: number[];
}

type EventPage = EventRange & { limit: number; bytes?: number };

async function readStored(
  db: Queryable,
  projectId: number,
  { after, through, types, seqs, limit, bytes = PAGE_BYTES }: EventPage,
): Promise<{ events: StoredEvent[]; has_more: boolean }> {
  // An event past the byte budget is fetched without its data, only to show that more follow.
  const data = computed<Pick<EventRecord, 'data'>>`
    CASE WHEN sum(${event.bytes}) OVER (ORDER BY ${event.seq}) - ${event.bytes} < ${bytes}
         THEN ${event.data} END AS ${event.data}`;
  const rows = await db.rows(sql`
    SELECT ${ENVELOPE}, ${data} FROM (
      SELECT * FROM ${event}
      WHERE ${event.project_id} = ${projectId} AND ${event.seq} > ${after}
        ${and(event.seq, '<=', through)} ${andIn(event.type, types)} ${andIn(event.seq, seqs)}
      ORDER BY ${event.seq} LIMIT ${limit + 1}
    ) page ORDER BY ${event.seq}`);
  const events = rows.slice(0, limit).filter((row) => row.data !== null);
  return { events, has_more: rows.length > events.length };
}

/** Events exactly as they were written, a page at a time. */
export async function* storedPages(
  db: Queryable,
  projectId: number,
  range: EventRange,
): AsyncGenerator<StoredEvent[]> {
  for (let { after } = range; ;) {
    const page = { ...range, after, limit: REPLAY_PAGE_SIZE };
    const { events, has_more } = await readStored(db, projectId, page);
    if (events.length > 0) yield events;
    if (!has_more) return;
    after = events.at(-1)!.seq;
  }
}

/** Reads events in the version that this release knows, whichever they were written in. */
@Injectable()
export class EventLog {
  constructor(private readonly catalogue: Catalogue) {}

  async read(
    db: Queryable,
    projectId: number,
    page: EventPage,
  ): Promise<{ events: Logged[]; has_more: boolean }> {
    const { events, has_more } = await readStored(db, projectId, page);
    return { events: this.upcast(events), has_more };
  }

  async *pages(db: Queryable, projectId: number, range: EventRange): AsyncGenerator<Logged[]> {
    for await (const events of storedPages(db, projectId, range)) yield this.upcast(events);
  }

  upcast(events: StoredEvent[]): Logged[] {
    return events.map((stored) => this.catalogue.events.upcast(stored));
  }
}
