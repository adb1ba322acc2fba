import { join } from 'node:path';
import { readFileSync } from 'node:fs';
import { PACKAGE_ROOT } from '../../protocol/version.js';
import type { Part, Setup } from '../clients/part.js';
import { ALLOWED_TOOLS, ASKS_FIRST } from '../service-client/routes.js';
import { isOwnCommand, shellLine } from './launcher.js';
import { lineBreakOf } from './text-file.js';

/** In a file's last line. Without it the file is the user's. */
const MARK = 'Written by `agent-mail init`.';

const template = (file: string): string =>
  readFileSync(join(PACKAGE_ROOT, 'dist/src', file), 'utf8');

/** A file that holds nothing but what `init` writes. */
function ownFile(
  title: Part['title'],
  file: string,
  textFor: (setup: Setup) => string | undefined,
): Part {
  return {
    title,
    file,
    add: (_path, setup) => (text) =>
      text !== undefined && !text.includes(MARK)
        ? text
        : textFor(setup)?.replace(/\r?\n/g, lineBreakOf(text ?? '')),
    remove: () => (text) => (text?.includes(MARK) ? undefined : text),
    isIn: (_path, text) => text !== undefined,
  };
}

export const skill = (folder: string): Part =>
  ownFile('skill', `${folder}/agent-mail/SKILL.md`, () => template('wording/SKILL.md'));

export const policy = (file: string, allowing: (tools: string[]) => string): Part => ({
  ...ownFile('permissions', file, ({ allowsTools }) =>
    allowsTools ? `${allowing(ALLOWED_TOOLS)}\n# ${MARK}\n` : undefined,
  ),
  isOptional: true,
});

const PLUGIN_SETUP = /^const SETUP = (.*);$/m;

export const opencodePlugin = (file: string): Part => ({
  ...ownFile('plugin', file, ({ launcher: { words }, isUser, allowsTools }) => {
    const setup = { words, isUser, allowed: allowsTools ? ALLOWED_TOOLS : [], asked: ASKS_FIRST };
    return template('cli/setup/opencode-plugin.js').replace(
      PLUGIN_SETUP,
      () => `const SETUP = ${JSON.stringify(setup)};`,
    );
  }),
  commandIn(_path, text) {
    const words = text.includes(MARK) && /"words":(\[.*?"\])/.exec(text)?.[1];
    const line = words && shellLine([...(JSON.parse(words) as string[]), 'hook', 'opencode']);
    return isOwnCommand(line, 'hook opencode') ? line : undefined;
  },
});
