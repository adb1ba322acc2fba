import { nameKey } from '../../core/text.js';
import { Parameters, type Sql } from '../../store/sql.js';
import { IMPORTANCES, rankOf } from '../importance.js';
import type { Message } from '../mail.answers.js';
import type { SearchInput } from '../mail.inputs.js';
import { messageById, messageColumns } from '../messages.queries.js';
import { projectLexeme } from './tokeniser.js';
import { nextWindow, type Window } from './windows.rules.js';
import { anyOf, type CompiledQuery, type CompiledTerm } from './tsquery.js';

/** Names are spelled as stored. */
export interface Search {
  projectId: number;
  query: CompiledQuery;
  filter: Pick<SearchInput, 'from' | 'to' | 'thread_id' | 'min_importance' | 'since'>;
}

function filterCondition(
  parameters: Parameters,
  project: string,
  { from, to, thread_id, min_importance, since }: Search['filter'],
): string {
  const conditions = [
    parameters.and('sender_name =', from),
    to ? `AND ${parameters.add(to)} = ANY("to" || cc)` : '',
    parameters.and('thread_key =', thread_id && nameKey(thread_id)),
    parameters.andIn('importance', min_importance && IMPORTANCES.slice(rankOf(min_importance))),
    parameters.and('created_at >=', since),
  ].join(' ');
  return (
    conditions.trim() &&
    `WHERE message_id IN (SELECT id FROM agent_mail.messages WHERE project_id = ${project} ${conditions})`
  );
}

async function searchWindow(
  sql: Sql,
  { projectId, query: { clauses }, filter }: Search,
  through: number,
  { width, byIndex }: Window,
  limit: number,
): Promise<number[]> {
  const parameters = new Parameters();
  const project = parameters.add(projectId);
  const inWindow = `project_id = ${project} AND message_id > ${parameters.add(through - width)} AND message_id <= ${parameters.add(through)}`;
  const matches = (tsquery: string): string => `words @@ ${parameters.add(tsquery)}::tsquery`;
  // IS TRUE hides the condition from the index.
  const inProject = (tsquery: string): string =>
    byIndex ? matches(`${projectLexeme(projectId)} & ${tsquery}`) : `(${matches(tsquery)}) IS TRUE`;
  const whole = clauses
    .map((terms) => anyOf(terms.map(({ tsquery, negated }) => (negated ? '!' : '') + tsquery)))
    .join(' & ');

  // A long message's terms may lie in different pieces, so each is tested over all of them.
  const inSomePiece = ({ tsquery, negated }: CompiledTerm): string =>
    `${negated ? 'NOT ' : ''}bool_or(${matches(tsquery)})`;
  const needsAWord = clauses.some((terms) => terms.every(({ negated }) => !negated));
  const relevantPiece = needsAWord
    ? `AND ${inProject(anyOf(clauses.flat().map(({ tsquery }) => tsquery)))}`
    : '';

  // OFFSET 0 keeps the planner from walking all ids in order in the hope of early matches.
  const text = `
    SELECT message_id FROM (
      SELECT message_id FROM agent_mail.search_pieces WHERE ${inWindow} AND piece = 0 AND ${inProject(whole)}
      UNION ALL
      SELECT message_id FROM agent_mail.search_pieces WHERE ${inWindow} AND piece > 0 ${relevantPiece}
      GROUP BY message_id HAVING ${clauses.map((terms) => `(${terms.map(inSomePiece).join(' OR ')})`).join(' AND ')}
      OFFSET 0
    ) found ${filterCondition(parameters, project, filter)}
    ORDER BY message_id DESC LIMIT ${parameters.add(limit)}`;
  const rows = await sql.rows<{ message_id: number }>({
    text,
    values: parameters.values,
    replan: true,
  });
  return rows.map(({ message_id }) => message_id);
}

/** The newest matches up to the id `newest`. */
export async function findMatches(
  sql: Sql,
  search: Search,
  newest: number,
  limit: number,
): Promise<number[]> {
  const ids: number[] = [];
  for (let searched = 0; searched < newest && ids.length < limit;) {
    const window = nextWindow(searched, ids.length, limit);
    ids.push(...(await searchWindow(sql, search, newest - searched, window, limit - ids.length)));
    searched += window.width;
  }
  return ids;
}

/** The best of these matches by `ranking`, or without it the newest. Long bodies are cut. */
export function readMatches(
  sql: Sql,
  projectId: number,
  ids: number[],
  ranking: string,
  limit: number,
): Promise<Message[]> {
  const parameters = new Parameters();
  const project = parameters.add(projectId);
  const rank =
    ranking &&
    `(
    SELECT max(ts_rank(words, ${parameters.add(ranking)}::tsquery)) FROM agent_mail.search_pieces
    WHERE project_id = ${project} AND message_id = found.id)`;
  const text = `
    SELECT ${messageColumns(false)} FROM (
      SELECT id, ${rank || '0'} AS rank FROM unnest(${parameters.add(ids)}::bigint[]) AS found (id)
      ORDER BY rank DESC, id DESC LIMIT ${parameters.add(limit)}
    ) page, ${messageById(project, 'page.id')}
    ORDER BY rank DESC, page.id DESC`;
  return sql.rows({ text, values: parameters.values });
}
