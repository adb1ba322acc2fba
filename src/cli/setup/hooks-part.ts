import type { JSONPath } from 'jsonc-parser';
import { unique } from '../../common/collections.js';
import type { Adapter, Moment } from '../clients/adapter.js';
import { type ClientName, CLIENTS } from '../clients/clients.js';
import type { HookFormat, Part, Setup } from '../clients/part.js';
import { ENDINGS } from './hook-lines.js';
import { editing, JsonDocument } from './json-document.js';
import { isOwnCommand, shellLine } from './launcher.js';

const HOOK_TIMEOUT_SECONDS = 10;
/** Codex warns of a longer one. */
const END_TIMEOUT_SECONDS = 3;

/** Each may be the last before the session is idle: an interrupted turn has no stop. */
const ARMING: Moment[] = ['start', 'prompt', 'stop'];
const WAKE_TIMEOUT_SECONDS = 86_400;

function matcherOf({ editTools, shellTools, delegatingTool, toolPrefixes }: Adapter): string {
  const ownTools = toolPrefixes
    .filter((prefix) => /agent.mail/.test(prefix))
    .map((prefix) => `${prefix}.*`);
  return [editTools, shellTools, delegatingTool ?? [], ownTools].flat().join('|');
}

export function hooks(client: ClientName, file: string, format: HookFormat = {}): Part {
  const { isFlat = false, isTyped = false, timeoutUnitsPerSecond = 1, windowsKey } = format;
  const { adapter, appendsEvent } = CLIENTS[client];
  const events = Object.entries(adapter.events) as [Moment, string][];

  function ownHandlers(document: JsonDocument, event: string, command = 'hook'): JSONPath[] {
    const entries = document.list(['hooks', event]).map((_, at) => ['hooks', event, at]);
    const handlers = isFlat
      ? entries
      : entries.flatMap((group) =>
          document.list([...group, 'hooks']).map((_, at) => [...group, 'hooks', at]),
        );
    return handlers.filter((at) =>
      isOwnCommand(document.get([...at, 'command']), `${command} ${client}`),
    );
  }

  /** The handler with its group, unless that holds others too. */
  const entryOf = (document: JsonDocument, handler: JSONPath): JSONPath =>
    !isFlat && document.list(handler.slice(0, -1)).length === 1 ? handler.slice(0, -2) : handler;

  function commandsFor(
    moment: Moment,
    { launcher, isUser, allowsTools }: Setup,
  ): Record<string, string> {
    const flags = [isUser && '--user', allowsTools && format.allowsTools && '--allow-tools'];
    const line = shellLine([
      ...launcher.words,
      'hook',
      client,
      ...flags.filter((flag) => typeof flag === 'string'),
    ]);
    const saysSo = moment === 'start' && format.saysIfMissing && !isUser;
    const orSaysSo = windowsKey ? ENDINGS.orSaysSo : ENDINGS.orSaysSoAnywhere;
    // An event that is appended goes to the line's last command.
    const ending = appendsEvent ? '' : saysSo ? orSaysSo : ENDINGS.neverFails;
    return { command: line + ending, ...(windowsKey && { [windowsKey]: line }) };
  }

  function addFor(document: JsonDocument, [moment, event]: [Moment, string], setup: Setup): void {
    const commands = commandsFor(moment, setup);
    const matcher = moment === 'beforeTool' && !isTyped ? matcherOf(adapter) : undefined;
    for (const handler of ownHandlers(document, event).reverse()) {
      const entry = entryOf(document, handler);
      // A group's matcher is its other handlers' too.
      if (matcher && !isFlat && entry === handler) document.remove(handler);
      else {
        for (const [key, command] of Object.entries(commands))
          document.set([...handler, key], command);
        if (matcher) document.set([...entry, 'matcher'], matcher);
      }
    }
    if (ownHandlers(document, event).length > 0) return;
    const seconds = moment === 'end' ? END_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS;
    const type = isTyped || !isFlat ? 'command' : undefined;
    const handler = { type, ...commands, timeout: seconds * timeoutUnitsPerSecond };
    document.append(['hooks', event], { matcher, ...(isFlat ? handler : { hooks: [handler] }) });
  }

  function addWaking(document: JsonDocument, event: string, { launcher, isUser }: Setup): void {
    const command =
      shellLine([...launcher.words, 'wake', client, ...(isUser ? ['--user'] : [])]) + ENDINGS.wakes;
    const handlers = ownHandlers(document, event, 'wake');
    for (const handler of handlers) document.set([...handler, 'command'], command);
    const handler = { type: 'command', command, asyncRewake: true, timeout: WAKE_TIMEOUT_SECONDS };
    if (handlers.length === 0) document.append(['hooks', event], { hooks: [handler] });
  }

  return {
    title: 'hooks',
    file,
    add: (path, setup) =>
      editing(path, (document) => {
        if (isFlat && document.get(['version']) === undefined) document.set(['version'], 1);
        for (const event of events) addFor(document, event, setup);
        for (const moment of format.rewakes ? ARMING : [])
          addWaking(document, adapter.events[moment]!, setup);
      }),
    remove: (path) =>
      editing(path, (document) => {
        for (const [, event] of events) {
          for (const command of ['wake', 'hook'])
            for (const handler of ownHandlers(document, event, command).reverse())
              document.remove(entryOf(document, handler));
        }
      }),
    isIn(path, text) {
      const document = new JsonDocument(path, text);
      // Protection holds without the hooks for dialogs.
      return events.every(
        ([moment, event]) =>
          ['permitting', 'asking'].includes(moment) || ownHandlers(document, event).length > 0,
      );
    },
    linesIn(path, text) {
      const document = new JsonDocument(path, text);
      const key = (process.platform === 'win32' && windowsKey) || 'command';
      const lineAt = (handler: JSONPath): string =>
        (document.get([...handler, key]) ?? document.get([...handler, 'command'])) as string;
      const linesOf = (command: string): string[] =>
        unique(events.flatMap(([, event]) => ownHandlers(document, event, command).map(lineAt)));
      return { hooks: linesOf('hook'), wakes: linesOf('wake') };
    },
  };
}
