import { EVENT_VERSION, type Logged } from '../core/events.js';
import { Parameters, type Sql, type Statement } from './sql.js';

/** A page stops growing here, so that large messages cannot fill memory. */
export const PAGE_BYTES = 2 * 1024 * 1024;
const REPLAY_PAGE_SIZE = 1000;

export function appendEvents(projectId: number, events: Logged[]): Statement {
  const stored = events.map(({ seq, type, at, agent_name, data }) => ({
    seq,
    type,
    at,
    agent_name,
    data,
  }));
  return {
    text: `
      INSERT INTO agent_mail.events (project_id, seq, type, version, at, agent_name, bytes, data)
      SELECT $1, seq, type, ${EVENT_VERSION}, at, agent_name, octet_length(data::text), data
      FROM json_to_recordset($2) AS (seq bigint, type text, at timestamptz, agent_name text, data json)`,
    values: [projectId, JSON.stringify(stored)],
    touches: 'events',
  };
}

export interface EventRange {
  after: number;
  through?: number;
  types?: string[];
  limit: number;
}

export async function readEvents(
  sql: Sql,
  projectId: number,
  range: EventRange,
): Promise<{ events: Logged[]; has_more: boolean }> {
  const parameters = new Parameters();
  // An event past the byte budget is fetched without its data, only to show that more follow.
  const text = `
    SELECT seq, type, at, agent_name,
           CASE WHEN sum(bytes) OVER (ORDER BY seq) - bytes < ${PAGE_BYTES} THEN data END AS data
    FROM (
      SELECT * FROM agent_mail.events
      WHERE project_id = ${parameters.add(projectId)} AND seq > ${parameters.add(range.after)}
        ${parameters.and('seq <=', range.through)}
        ${parameters.andIn('type', range.types)}
      ORDER BY seq LIMIT ${parameters.add(range.limit + 1)}
    ) page ORDER BY seq`;
  const rows = await sql.rows<Logged>({ text, values: parameters.values });
  const events = rows.slice(0, range.limit).filter(({ data }) => data !== null);
  return { events, has_more: rows.length > events.length };
}

/** The events in `(after, through]`, a page at a time. */
export async function* eventPages(
  sql: Sql,
  projectId: number,
  range: Omit<EventRange, 'limit'>,
): AsyncGenerator<Logged[]> {
  for (let { after } = range; ;) {
    const { events, has_more } = await readEvents(sql, projectId, {
      ...range,
      after,
      limit: REPLAY_PAGE_SIZE,
    });
    if (events.length > 0) yield events;
    if (!has_more) return;
    after = events.at(-1)!.seq;
  }
}
