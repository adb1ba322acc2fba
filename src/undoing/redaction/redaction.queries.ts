import { jsonBytes } from '../../common/text.js';
import type { Instant } from '../../common/time.js';
import type { StoredEvent } from '../../core/events.js';
import { PAGE_BYTES } from '../../store/event-log.js';
import {
  andIn,
  computed,
  join,
  literal,
  replanned,
  select,
  Selection,
  sql,
  type Fragment,
  type Queryable,
  type Statement,
} from '../../store/sql.js';
import { EventRecord, StoredAnswer } from '../../store/store.entities.js';
import { keyOf, tableOf, updateRows, type EntityClass } from '../../store/tables.js';

const ANSWERS_AT_ONCE = 1000;

const answers = tableOf(StoredAnswer);

export type KeptAnswer = Pick<StoredAnswer, 'project_id' | 'key' | 'answer'>;

export function rewriteEvents(project_id: number, events: StoredEvent[]): Statement[] {
  const rows = events.map(({ seq, data }) => ({
    project_id,
    seq,
    data,
    bytes: jsonBytes(data),
  }));
  return updateRows(tableOf(EventRecord), rows, ['data', 'bytes']);
}

export const rewriteAnswers = (rows: KeptAnswer[]): Statement[] =>
  updateRows(answers, rows, ['answer']);

export async function listKeysSince(
  db: Queryable,
  projectId: number,
  time: Instant,
): Promise<string[]> {
  const rows = await db.rows(
    replanned(sql`
      SELECT ${select(answers.key)} FROM ${answers}
      WHERE ${answers.project_id} + 0 = ${projectId} AND ${answers.stored_at} >= ${time}`),
  );
  return rows.map(({ key }) => key);
}

/** A project's stored answers, or those with these keys, in pages of a bounded size. */
export async function* answerPages(
  db: Queryable,
  projectId: number,
  keys?: string[],
): AsyncGenerator<KeptAnswer[]> {
  const { project_id, key, answer } = answers;
  const size = sql`octet_length(${answer}::text)`;
  const before = computed<object>`sum(${size}) OVER (ORDER BY ${key}) - ${size} AS bytes_before`;
  for (let after = ''; ;) {
    const page = await db.rows(
      replanned(sql`
        SELECT ${select(project_id, key, answer)} FROM (
          SELECT *, ${before} FROM ${answers}
          WHERE ${project_id} = ${projectId} AND ${key} > ${after} ${andIn(key, keys)}
          ORDER BY ${key} LIMIT ${literal(ANSWERS_AT_ONCE)}
        ) page WHERE bytes_before < ${literal(PAGE_BYTES)} ORDER BY ${key}`),
    );
    if (page.length === 0) return;
    yield page;
    after = page.at(-1)!.key;
  }
}

/** The keys and these columns of all a project's rows. For a table that stays small. */
export function readColumns(
  db: Queryable,
  projectId: number,
  entity: EntityClass<{ project_id: number }>,
  columns: string[],
): Promise<object[]> {
  const table = tableOf(entity);
  const wanted = columns.map((name) => (table as Record<string, Fragment>)[name]!);
  const selection = new Selection<object>([join([...keyOf(table), ...wanted]).text], []);
  return db.rows(sql`SELECT ${selection} FROM ${table} WHERE ${table.project_id} = ${projectId}`);
}
