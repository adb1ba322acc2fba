import { nameKey } from '../../common/text.js';
import { IMPORTANCES, rankOf } from '../../protocol/importance.js';
import {
  and,
  andIn,
  empty,
  join,
  replanned,
  select,
  sql,
  type Fragment,
  type Queryable,
} from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import type { Message } from '../mail.answers.js';
import { MessageRecord, SearchPiece } from '../mail.entities.js';
import type { SearchInput } from '../mail.inputs.js';
import { BODY_START, HEADER, messageById } from '../message-columns.js';
import { projectLexeme } from './tokeniser.js';
import { anyOf, type CompiledQuery, type CompiledTerm } from './tsquery.js';
import { nextWindow, type Window } from './windows.rules.js';

const message = tableOf(MessageRecord, 'message');
const pieces = tableOf(SearchPiece);

/** Names are spelled as stored. */
export interface Search {
  projectId: number;
  query: CompiledQuery;
  filter: Pick<SearchInput, 'from' | 'to' | 'thread_id' | 'min_importance' | 'since'>;
}

function filterCondition({ projectId, filter }: Search): Fragment {
  const { from, to, thread_id, min_importance, since } = filter;
  const conditions = sql`
    ${and(message.sender_name, '=', from)}
    ${to ? sql`AND ${to} = ANY(${message.to} || ${message.cc})` : empty}
    ${and(message.thread_key, '=', thread_id && nameKey(thread_id))}
    ${andIn(message.importance, min_importance && IMPORTANCES.slice(rankOf(min_importance)))}
    ${and(message.created_at, '>=', since)}`;
  if (conditions.values.length === 0) return empty;
  return sql`WHERE ${pieces.message_id} IN (
    SELECT ${message.id} FROM ${message} WHERE ${message.project_id} = ${projectId} ${conditions})`;
}

const matches = (tsquery: string): Fragment => sql`${pieces.words} @@ ${tsquery}::tsquery`;

/** A long message's terms may lie in different pieces, so each is tested over all of them. */
const inSomePiece = ({ tsquery, negated }: CompiledTerm): Fragment =>
  sql`${negated ? sql`NOT` : empty} bool_or(${matches(tsquery)})`;

async function searchWindow(
  db: Queryable,
  search: Search,
  through: number,
  { width, byIndex }: Window,
  limit: number,
): Promise<number[]> {
  const { projectId, query } = search;
  const { clauses } = query;
  const { project_id, message_id, piece } = pieces;
  const inWindow = sql`
    SELECT ${message_id} FROM ${pieces}
    WHERE ${project_id} = ${projectId} AND ${message_id} > ${through - width} AND ${message_id} <= ${through}`;
  // IS TRUE hides the condition from the index.
  const inProject = (tsquery: string): Fragment =>
    byIndex
      ? matches(`${projectLexeme(projectId)} & ${tsquery}`)
      : sql`(${matches(tsquery)}) IS TRUE`;
  const whole = clauses
    .map((terms) => anyOf(terms.map(({ tsquery, negated }) => (negated ? '!' : '') + tsquery)))
    .join(' & ');

  const needsAWord = clauses.some((terms) => terms.every(({ negated }) => !negated));
  const relevantPiece = needsAWord
    ? sql`AND ${inProject(anyOf(clauses.flat().map(({ tsquery }) => tsquery)))}`
    : empty;
  const overAllPieces = clauses.map((terms) => join(terms.map(inSomePiece), ' OR ', '(', ')'));

  // OFFSET 0 keeps the planner from walking all ids in order in the hope of early matches.
  const rows = await db.rows(
    replanned(sql`
      SELECT ${select(message_id)} FROM (
        ${inWindow} AND ${piece} = 0 AND ${inProject(whole)}
        UNION ALL
        ${inWindow} AND ${piece} > 0 ${relevantPiece}
        GROUP BY ${message_id} HAVING ${join(overAllPieces, ' AND ')}
        OFFSET 0
      ) found ${filterCondition(search)}
      ORDER BY ${message_id} DESC LIMIT ${limit}`),
  );
  return rows.map((row) => row.message_id);
}

/** The newest matches up to the id `newest`. */
export async function findMatches(
  db: Queryable,
  search: Search,
  newest: number,
  limit: number,
): Promise<number[]> {
  const ids: number[] = [];
  for (let searched = 0; searched < newest && ids.length < limit;) {
    const window = nextWindow(searched, ids.length, limit);
    ids.push(...(await searchWindow(db, search, newest - searched, window, limit - ids.length)));
    searched += window.width;
  }
  return ids;
}

/** The best of these matches by `ranking`, or without it the newest. Long bodies are cut. */
export function readMatches(
  db: Queryable,
  projectId: number,
  ids: number[],
  ranking: string,
  limit: number,
): Promise<Message[]> {
  const rank = ranking
    ? sql`(
        SELECT max(ts_rank(${pieces.words}, ${ranking}::tsquery)) FROM ${pieces}
        WHERE ${pieces.project_id} = ${projectId} AND ${pieces.message_id} = found.id)`
    : sql`0`;
  return db.rows(sql`
    SELECT ${HEADER}, ${BODY_START} FROM (
      SELECT id, ${rank} AS rank FROM unnest(${ids}::bigint[]) AS found (id)
      ORDER BY rank DESC, id DESC LIMIT ${limit}
    ) page, ${messageById(projectId, sql`page.id`)}
    ORDER BY rank DESC, page.id DESC`);
}
