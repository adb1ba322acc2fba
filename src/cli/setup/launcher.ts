import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { DESCRIPTION, PACKAGE_ROOT } from '../../protocol/version.js';
import type { Launcher } from '../clients/part.js';
import { realPath } from '../system/disk.js';
import { ALL_ENDINGS } from './hook-lines.js';

const MAIN = 'dist/src/cli/command.cjs';
/** Node looks for it in each folder's node_modules upwards. npx would ask a registry for the name. */
const IMPORT = `import('agent-mail/${MAIN}')`;

/** In double quotes, which sh, cmd and PowerShell all take. */
const shellWord = (word: string): string =>
  /^[\w@+=:,./-]+$/.test(word) ? word : `"${word.replace(/["$`\\]/g, '\\$&')}"`;

export const shellLine = (words: string[]): string => words.map(shellWord).join(' ');

/** Folders that npm and npx add for one command do not count: a hook will not have them. */
export const findOnPath = (program: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder && !folder.includes('node_modules'))
    .flatMap((folder) => ['.cmd', '.exe', ''].map((end) => join(folder, program + end)))
    .find(existsSync);

/** Another package installs a command of the same name. A shim must be asked what it stands for. */
export function isOurProgram(path: string): boolean {
  if (/dist.src.cli.command\.cjs$/.test(realPath(path))) return true;
  const line = shellLine([path.replaceAll('\\', '/'), '--help']);
  return spawnSync(line, { shell: true, encoding: 'utf8', timeout: 10_000 }).stdout.includes(
    DESCRIPTION,
  );
}

const byPath = (main: string): Launcher['guard'] => ({
  test: `[ -f ${shellWord(main)} ]`,
  command: shellLine(['node', main]),
});

/** Without `root`, it is for any checkout. */
export function findLauncher(root?: string): Launcher {
  const onPath = findOnPath('agent-mail');
  if (onPath && isOurProgram(onPath)) {
    const guard = { test: 'command -v agent-mail >/dev/null', command: 'agent-mail' };
    return { words: ['agent-mail'], guard, isPortable: true };
  }
  const local = `node_modules/agent-mail/${MAIN}`;
  if (root && existsSync(join(root, local)))
    return { words: ['node', '-e', IMPORT, 'agent-mail'], guard: byPath(local), isPortable: true };
  const main = join(PACKAGE_ROOT, MAIN).replaceAll('\\', '/');
  return { words: ['node', main], guard: byPath(main), isPortable: false };
}

/** Each launcher that `findLauncher` can give. */
const LAUNCH =
  /^(?:agent-mail|node -e "import\('agent-mail\/[\w/.]+'\)" agent-mail|node (?:[\w@+=:,./-]*|"(?:[^"$`\\]|\\.)*)\/dist\/src\/cli\/command\.cjs"?) /;

/** Whether a command line is one that `init` writes, with any launcher and flags. */
export function isOwnCommand(line: unknown, subcommand: string): line is string {
  if (typeof line !== 'string' || !LAUNCH.test(line)) return false;
  const ending = ALL_ENDINGS.find((each) => line.endsWith(each)) ?? '';
  const words = line.slice(0, line.length - ending.length).replace(LAUNCH, '');
  return words.replace(/( --brief)?( --user)?( --allow-tools)?$/, '') === subcommand;
}

export const SERVER_WORDS = ['mcp', '--brief'];

/** The words of an MCP server's entry, if it is one that `init` writes. */
export function ownServerIn(entry: unknown): string[] | undefined {
  const { command, args } = (entry ?? {}) as { command?: string; args?: string[] };
  const words = [command, args].flat().map(String);
  return isOwnCommand(shellLine(words), 'mcp') ? words : undefined;
}
