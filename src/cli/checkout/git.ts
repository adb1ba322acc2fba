import type { SpawnSyncOptions } from 'node:child_process';
import { wrongUsage } from '../system/failure.js';

/** Git sets these for its hooks, and Gemini CLI the last for its shell. They override the folder's own. */
const OF_THE_CALLER = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|CONFIG_COUNT)$/;

/** What git prints, without the last line break; undefined if it fails. */
export type Git = (...args: string[]) => string | undefined;

interface Running extends Pick<SpawnSyncOptions, 'input' | 'maxBuffer' | 'timeout' | 'env'> {
  encoding?: BufferEncoding;
  /** An exit status that is no failure either. */
  alsoOk?: number;
}

const OLDEST_GIT = '2.28';
const UNKNOWN_OPTION = 129;

/** Gives its version. An older one would fail in ways that look like nothing to report. */
export function requireGit(): string {
  const version = /\d[\d.]*\d/.exec(run('/', { env: process.env }, ['--version']) ?? '')?.[0];
  if (version && version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0) return version;
  throw wrongUsage(
    `agent-mail needs git ${OLDEST_GIT} or later, and ${version ? `this is ${version}` : 'none could be run'}.`,
  );
}

function run(cwd: string, options: Running, args: string[]): string | undefined {
  // Most hooks never start git, and loading this would slow them.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, stdout, error } = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    maxBuffer: Infinity,
    windowsHide: true,
    ...options,
    encoding: options.encoding ?? 'utf8',
    env: { ...options.env, GIT_OPTIONAL_LOCKS: '0' },
  });
  // A sandbox that forbids pipes must not look like a missing git.
  if (args[0] === '--version' && (error as NodeJS.ErrnoException)?.code === 'EPERM') throw error!;
  if (status === UNKNOWN_OPTION && args[0] !== '--version') requireGit();
  return (status === 0 || status === options.alsoOk) && !error
    ? stdout.replace(/\r?\n$/, '')
    : undefined;
}

export const environmentForGit = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_THE_CALLER.test(name)));

/** `env` adds to this process's variables. */
export function gitIn(cwd: string, options: Running = {}): Git {
  const env = { ...environmentForGit(), ...options.env };
  return (...args) => run(cwd, { ...options, env }, args);
}

/** As the hook of a commit sees it, whose index may be a temporary one. */
export const gitOfHook: Git = (...args) => run('.', { env: process.env }, args);

/** Also reads a checkout that another user owns. Only for commands that run nothing from its settings. */
export const gitFact = (cwd: string, ...args: string[]): string | undefined =>
  gitIn(cwd)('-c', 'safe.directory=*', ...args);

/** The names that a command printed with `-z`. */
export const namesIn = (listing: string | undefined): string[] =>
  listing?.split('\0').filter(Boolean) ?? [];

const MODES = { links: '120000 ', submodules: '160000 ' };

export const tracked = (root: string, kind: keyof typeof MODES): string[] =>
  namesIn(gitIn(root)('ls-files', '--stage', '-z'))
    .filter((entry) => entry.startsWith(MODES[kind]))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
