import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PACKAGE_ROOT } from '../../core/version.js';

/** How the files that `init` writes start this program. */
export interface Launcher {
  words: string[];
  /** For sh at the checkout's root: whether the program is there, and how to run it. */
  guard: { test: string; command: string };
  isPortable: boolean;
}

const LOCAL_BIN = 'node_modules/.bin/agent-mail';

export const shellWord = (word: string): string =>
  /^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Folders that npm and npx add for one command do not count: a hook will not have them. */
export const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder && !folder.includes('node_modules'))
    .some((folder) => ['', '.cmd', '.exe'].some((end) => existsSync(join(folder, program + end))));

export function findLauncher(root: string): Launcher {
  if (isOnPath('agent-mail')) {
    const guard = { test: 'command -v agent-mail >/dev/null', command: 'agent-mail' };
    return { words: ['agent-mail'], guard, isPortable: true };
  }
  if (existsSync(join(root, LOCAL_BIN))) {
    const guard = { test: `[ -x ${LOCAL_BIN} ]`, command: LOCAL_BIN };
    return { words: ['npx', '--no-install', 'agent-mail'], guard, isPortable: true };
  }
  const main = join(PACKAGE_ROOT, 'dist/src/cli/main.js').replaceAll('\\', '/');
  const guard = { test: `[ -f ${shellWord(main)} ]`, command: `node ${shellWord(main)}` };
  return { words: ['node', main], guard, isPortable: false };
}

const LAUNCH = /^(?:agent-mail|npx --no-install agent-mail|node .*\/dist\/src\/cli\/main\.js'?) /;

/** Whether a command line is one that `init` writes, with any launcher. */
export const isOwnCommand = (line: unknown, subcommand: string): boolean =>
  typeof line === 'string' && LAUNCH.test(line) && line.replace(LAUNCH, '') === subcommand;

/** Whether an MCP server's entry is one that `init` writes. */
export function isOwnServer(entry: unknown): boolean {
  const { command, args } = (entry ?? {}) as { command?: string; args?: string[] };
  return isOwnCommand([command, args].flat().join(' '), 'mcp');
}
