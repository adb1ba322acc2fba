import type { JSONPath } from 'jsonc-parser';
import { CLIENTS, type ClientName } from '../clients/clients.js';
import type { Moment } from '../hooks/adapter.js';
import type { Edit } from './change.js';
import { JsonDocument } from './json-document.js';
import { isOwnCommand, isOwnServer, shellWord } from './launcher.js';
import { SERVER_NAME, type HookFormat, type Part } from './part.js';

const HOOK_TIMEOUT_SECONDS = 10;
/** Codex warns of a longer one. */
const END_TIMEOUT_SECONDS = 3;

/** What is left of a file that held only our entries. */
const LEFTOVER = /^\s*\{\s*("version":\s*1\s*)?\}\s*$/;

const editing =
  (path: string, change: (document: JsonDocument) => void): Edit =>
  (text) => {
    const document = new JsonDocument(path, text);
    const before = document.text;
    change(document);
    if (document.text === before) return text;
    return LEFTOVER.test(document.text) ? undefined : document.text;
  };

/** An entry that the user wrote under our name, such as one over HTTP, is left alone. */
export function jsonEntry(file: string, key: string, more: object = {}): Part {
  const at = [key, SERVER_NAME];
  return {
    title: 'MCP entry',
    file,
    add: (path, { words: [command, ...rest] }) =>
      editing(path, (document) => {
        const args = [...rest, 'mcp'];
        if (document.get(at) === undefined) document.set(at, { command, args, ...more });
        else if (isOwnServer(document.get(at))) {
          document.set([...at, 'command'], command);
          document.set([...at, 'args'], args);
        }
      }),
    remove: (path) =>
      editing(path, (document) => {
        if (isOwnServer(document.get(at))) document.remove(at);
      }),
    isIn: (path, text) => new JsonDocument(path, text).get(at) !== undefined,
  };
}

export function hooks(
  client: ClientName,
  file: string,
  { isFlat = false, timeoutUnitsPerSecond = 1 }: HookFormat = {},
): Part {
  const { events, editTools } = CLIENTS[client].adapter!;
  const subcommand = `hook ${client}`;

  function ownHandlers(document: JsonDocument, event: string): JSONPath[] {
    const entries = document.list(['hooks', event]).map((_, at) => ['hooks', event, at]);
    const handlers = isFlat
      ? entries
      : entries.flatMap((group) =>
          document.list([...group, 'hooks']).map((_, at) => [...group, 'hooks', at]),
        );
    return handlers.filter((at) => isOwnCommand(document.get([...at, 'command']), subcommand));
  }

  function entryFor(moment: Moment, command: string): object {
    const seconds = moment === 'end' ? END_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS;
    const handler = { command, timeout: seconds * timeoutUnitsPerSecond };
    const matcher = moment === 'edit' && { matcher: editTools.join('|') };
    return { ...matcher, ...(isFlat ? handler : { hooks: [{ type: 'command', ...handler }] }) };
  }

  function removeHandler(document: JsonDocument, handler: JSONPath): void {
    const isAlone = !isFlat && document.list(handler.slice(0, -1)).length === 1;
    document.remove(isAlone ? handler.slice(0, -2) : handler);
  }

  return {
    title: 'hooks',
    file,
    add: (path, { words }) =>
      editing(path, (document) => {
        const command = `${words.map(shellWord).join(' ')} ${subcommand}`;
        if (isFlat && document.get(['version']) === undefined) document.set(['version'], 1);
        for (const [moment, event] of Object.entries(events)) {
          const own = ownHandlers(document, event);
          for (const handler of own) document.set([...handler, 'command'], command);
          if (!own[0]) document.append(['hooks', event], entryFor(moment as Moment, command));
        }
      }),
    remove: (path) =>
      editing(path, (document) => {
        for (const event of Object.values(events)) {
          for (const handler of ownHandlers(document, event).reverse())
            removeHandler(document, handler);
        }
      }),
    isIn(path, text) {
      const document = new JsonDocument(path, text);
      return Object.values(events).every((event) => ownHandlers(document, event).length > 0);
    },
  };
}
