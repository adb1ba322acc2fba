import { parse, TomlError } from 'smol-toml';
import { isOwnServer } from './launcher.js';
import { SERVER_NAME, type Part } from './part.js';
import { cannotEdit, lineBreakOf } from './text-file.js';

const HEADER = `[mcp_servers.${SERVER_NAME}]`;

function entryIn(path: string, text = '', fault = 'is not valid TOML'): unknown {
  try {
    return (parse(text).mcp_servers as Record<string, unknown> | undefined)?.[SERVER_NAME];
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw cannotEdit(path, `${fault} (line ${error.line})`);
  }
}

const listOf = (words: string[]): string =>
  `[${words.map((word) => JSON.stringify(word)).join(', ')}]`;

/** Applies `change` to our table and each of its subtables, with the blank line before them. */
function editTables(text: string, change: (table: string) => string): string {
  const table =
    /(?:^\r?\n)?^\[mcp_servers\.agent-mail[\].].*(?:\r?\n|$)(?:(?:^[ \t]*(?:#.*)?\r?\n)*^[ \t]*[^\s#[].*(?:\r?\n|$))*/gm;
  return text.replace(table, change);
}

/** The file is edited as text, since a TOML writer would drop its comments. */
export const tomlEntry = (file: string, more: Record<string, string[]>): Part => ({
  title: 'MCP entry',
  file,
  add:
    (path, { words: [program, ...rest] }) =>
    (text = '') => {
      const command = `command = ${JSON.stringify(program)}`;
      const args = `args = ${listOf([...rest, 'mcp'])}`;
      const entry = entryIn(path, text);
      if (entry && !isOwnServer(entry)) return text;
      const gap = text === '' ? [] : text.endsWith('\n') ? [''] : ['', ''];
      const others = Object.entries(more).map(([key, words]) => `${key} = ${listOf(words)}`);
      const lines = [...gap, HEADER, command, args, ...others, ''];
      const edited = entry
        ? editTables(text, (table) =>
            table.replace(/^command = ".*"/m, () => command).replace(/^args = \[.*\]/m, () => args),
          )
        : text + lines.join(lineBreakOf(text));
      entryIn(path, edited, `cannot take the table ${HEADER}`);
      return edited;
    },
  remove: (path) => (text) => {
    if (!isOwnServer(entryIn(path, text))) return text;
    const edited = editTables(text!, () => '');
    const fault = `has ${HEADER} in a form that must be taken out by hand`;
    if (entryIn(path, edited, fault)) throw cannotEdit(path, fault);
    return edited.trim() ? edited : undefined;
  },
  isIn: (path, text) => entryIn(path, text) !== undefined,
});
