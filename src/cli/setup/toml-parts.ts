import { parse, TomlError } from 'smol-toml';
import { SERVER_NAME, type Edit, type Part, type Setup } from '../clients/part.js';
import { ownServerIn, SERVER_WORDS } from './launcher.js';
import { markedLines } from './marked-lines.js';
import { cannotEdit, lineBreakOf } from './text-file.js';

export function tomlAt(
  path: string,
  keys: string[],
  text = '',
  fault = 'is not valid TOML',
): unknown {
  try {
    return keys.reduce<unknown>(
      (table, key) => (table as Record<string, unknown> | undefined)?.[key],
      parse(text),
    );
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw cannotEdit(path, `${fault} (line ${error.line})`);
  }
}

type Members = Record<string, boolean | string | string[]>;

const lineOf = ([key, value]: [string, Members[string]]): string =>
  `${key} = ${Array.isArray(value) ? `[${value.map((word) => JSON.stringify(word)).join(', ')}]` : JSON.stringify(value)}`;

/** One table of a file that is edited as text, since a TOML writer would drop its comments. */
class Table {
  private readonly name: string;

  constructor(private readonly keys: string[]) {
    this.name = keys.map((key) => (/^[\w-]+$/.test(key) ? key : `"${key}"`)).join('.');
  }

  valueIn(path: string, text: string | undefined, fault?: string): unknown {
    return tomlAt(path, this.keys, text, fault);
  }

  /** Sets `members`, where each has a line of its own. A new table gets `more` too. */
  setting(path: string, members: Members, more: Members = {}): Edit {
    return (text = '') => {
      const gap = text === '' ? [] : text.endsWith('\n') ? [''] : ['', ''];
      const lines = [
        ...gap,
        `[${this.name}]`,
        ...Object.entries({ ...members, ...more }).map(lineOf),
        '',
      ];
      const withMembers = (table: string): string =>
        Object.entries(members).reduce(
          (edited, member) =>
            edited.replace(new RegExp(`^${member[0]} = (".*"|\\[.*\\]|false)`, 'm'), () =>
              lineOf(member),
            ),
          table,
        );
      const edited = this.valueIn(path, text)
        ? this.edit(text, withMembers)
        : text + lines.join(lineBreakOf(text));
      this.valueIn(path, edited, `cannot take the table [${this.name}]`);
      return edited;
    };
  }

  removing(path: string): Edit {
    return (text) => {
      if (!this.valueIn(path, text)) return text;
      const edited = this.edit(text!, () => '');
      const fault = `has [${this.name}] in a form that must be taken out by hand`;
      if (this.valueIn(path, edited, fault)) throw cannotEdit(path, fault);
      return edited.trim() ? edited : undefined;
    };
  }

  /** Applies `change` to the table and each of its subtables, with the blank line before them. */
  private edit(text: string, change: (table: string) => string): string {
    const header = String.raw`^\[${this.name.replaceAll('.', '\\.')}[\].].*(?:\r?\n|$)`;
    const members = String.raw`(?:(?:^[ \t]*(?:#.*)?\r?\n)*^[ \t]*[^\s#[].*(?:\r?\n|$))*`;
    return text.replace(new RegExp(String.raw`(?:^\r?\n)?${header}${members}`, 'gm'), change);
  }
}

export function tomlTable(
  title: Part['title'],
  file: string,
  keys: string[],
  membersFor: (setup: Setup) => Members,
): Part {
  const table = new Table(keys);
  return {
    title,
    file,
    add: (path, setup) => table.setting(path, membersFor(setup)),
    remove: (path) => table.removing(path),
    isIn: (path, text) => table.valueIn(path, text) !== undefined,
  };
}

export const tomlSwitch = (file: string, keys: string[]): Part => ({
  ...tomlTable('setting', file, keys, () => ({ enabled: true })),
  isIn: (path, text) => tomlAt(path, [...keys, 'enabled'], text) === true,
});

export function tomlDefault(file: string, key: string, value: number): Part {
  const marking = {
    begin: `# agent-mail: ${key}`,
    blank: '',
    linesFor: () => [`${key} = ${value}`],
  };
  const part = markedLines('setting', file, marking);
  return {
    ...part,
    isOptional: true,
    commandIn: undefined,
    add: (path, setup) => (text) =>
      tomlAt(path, [key], text) === undefined ? part.add(path, setup)(text) : text,
  };
}

/** An entry that the user wrote under our name is left alone. */
export function tomlEntry(file: string, more: Members): Part {
  const table = new Table(['mcp_servers', SERVER_NAME]);
  const commandIn = (path: string, text?: string): string[] | undefined =>
    ownServerIn(table.valueIn(path, text));
  return {
    title: 'MCP entry',
    file,
    add:
      (path, { launcher }) =>
      (text) => {
        const [command, ...rest] = launcher.words;
        if (table.valueIn(path, text) && !commandIn(path, text)) return text;
        return table.setting(
          path,
          { command: command!, args: [...rest, ...SERVER_WORDS] },
          more,
        )(text);
      },
    remove: (path) => (text) => (commandIn(path, text) ? table.removing(path)(text) : text),
    isIn: (path, text) => table.valueIn(path, text) !== undefined,
    commandIn,
  };
}
