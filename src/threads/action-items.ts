import { createHash } from 'node:crypto';
import { entry } from '../common/collections.js';
import { cut, nameKey } from '../common/text.js';
import type { MessageSent } from '../mail/mail.events.js';
import { todosOf, type Todo } from '../mail/markdown/outline.js';
import { sql, type Statement } from '../store/sql.js';
import { insertRows, REPLACE, type Table } from '../store/tables.js';
import { ActionItem } from './threads.entities.js';

const STORED_ITEM_CHARACTERS = 1000;
const MOST_STEMS = 5;

/** Where a remark can begin. A plain further word does not: "Cart API tests" is not "Cart API". */
const REMARK =
  / [([]|[（【，；：。—→]|[,;:.] |(?<=\p{sc=Han})[,;:(]| [-–]{1,2}>? | ?\p{Extended_Pictographic}| (?:is )?(?:done|fixed|merged|landed|finished|completed?|shipped)\b| in (?:commit |PR |#\d|[0-9a-f]{6}|`|[\w-]{1,40}[./]\w)| ?(?:已|完成|搞定)/giu;

/** Emphasis, code marks and a full stop make no other item. */
const keyOf = (text: string): string =>
  createHash('sha256')
    .update(
      nameKey(text)
        .replace(/[*_~`]/g, '')
        .replace(/[.。]$/, ''),
    )
    .digest('base64url');

/** The keys of the items that a tick may be, with a remark added: the longest first. */
function stemsOf({ text, done }: Todo): string[] {
  const remarks = done ? [...cut(text, STORED_ITEM_CHARACTERS).matchAll(REMARK)] : [];
  const ends = remarks.map(({ index }) => index).filter((index) => index > 0);
  return ends
    .slice(0, MOST_STEMS)
    .reverse()
    .map((end) => keyOf(text.slice(0, end).trim()));
}

type Mention = ActionItem & { stems: string[] };

function mentionsIn(project_id: number, { data, analysis }: MessageSent): Mention[] {
  const todos = analysis?.todos ?? todosOf(data.body_md);
  const keys = todos.map(({ text }) => keyOf(text));
  const own = new Set(keys);
  return todos.map((todo, position) => ({
    project_id,
    thread_key: nameKey(data.thread_id),
    key: keys[position]!,
    text: cut(todo.text, STORED_ITEM_CHARACTERS),
    done: todo.done,
    message_id: data.id,
    position,
    // An item that the message names outright is not the one that is meant.
    stems: stemsOf(todo).filter((key) => !own.has(key)),
  }));
}

/** Each item as first raised, and done as last said. */
function merged(mentions: Mention[]): Mention[] {
  const items = new Map<string, Mention>();
  for (const mention of mentions)
    entry(items, `${mention.key} ${mention.thread_key}`, () => ({ ...mention })).done =
      mention.done;
  return [...items.values()];
}

/** A tick takes the key of the first stored item that it may be. */
function closeByStems(item: Table<ActionItem>, ticks: Mention[]): Statement {
  const { project_id, thread_key, key, text, done, message_id, position } = item;
  return sql`
    INSERT INTO ${item} (${project_id}, ${thread_key}, ${key}, ${text}, ${done}, ${message_id}, ${position})
    SELECT DISTINCT ON (3) ${project_id}, ${thread_key}, coalesce((
      SELECT wanted FROM unnest(tick.${key} || stems) WITH ORDINALITY AS candidate (wanted, place), LATERAL (
        SELECT FROM ${item} WHERE ${project_id} = tick.${project_id} AND ${thread_key} = tick.${thread_key} AND ${key} = wanted LIMIT 1
      ) stored ORDER BY place LIMIT 1
    ), ${key}), ${text}, true, ${message_id}, ${position}
    FROM json_to_recordset(${JSON.stringify(ticks)}) AS tick (
      project_id integer, thread_key text, key text, text text, message_id bigint, position integer, stems text[])
    ORDER BY 3, ${position}
    ON CONFLICT (${project_id}, ${thread_key}, ${key}) DO UPDATE SET ${done} = true`;
}

export function projectActionItems(
  item: Table<ActionItem>,
  projectId: number,
  sent: MessageSent[],
): Statement[] {
  const statements: Statement[] = [];
  const plain: Mention[] = [];
  const flush = (): number =>
    statements.push(...insertRows(item, merged(plain.splice(0)), { done: REPLACE }));
  const hasRemark = ({ done, stems }: Mention): boolean => done && stems.length > 0;
  for (const event of sent) {
    const mentions = merged(mentionsIn(projectId, event));
    // What these close depends on what is stored, so all before them is written first.
    if (mentions.some(hasRemark)) {
      flush();
      statements.push(closeByStems(item, mentions.filter(hasRemark)));
    }
    plain.push(...mentions.filter((mention) => !hasRemark(mention)));
  }
  flush();
  return statements;
}
