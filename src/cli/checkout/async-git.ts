import { spawn } from 'node:child_process';
import { indented } from '../../common/plain-text.js';
import { endGroup } from '../system/process-group.js';
import { environmentForGit, requireGit } from './git.js';

/** How a git command has ended. */
export interface Ended {
  isOk: boolean;
  stdout: string;
  stderr: string;
}

/** For git commands that may be slow, or whose error matters. It has no terminal, so it cannot ask for a password. */
export function runGit(cwd: string, args: string[], timeoutMs: number): Promise<Ended> {
  const env = { ...environmentForGit(), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  const detached = process.platform !== 'win32';
  const child = spawn('git', args, {
    cwd,
    env,
    detached,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const texts = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text: string) => (texts[name] += text));
  return new Promise((resolve) => {
    const end = (isOk: boolean, why = ''): void => {
      clearTimeout(timer);
      resolve({ isOk, stdout: texts.stdout.trimEnd(), stderr: (texts.stderr + why).trim() });
    };
    const timer = setTimeout(() => {
      endGroup(child);
      end(false, `\ngit ${args[0]} did not end within ${timeoutMs / 1000} seconds.`);
    }, timeoutMs);
    child
      .once('error', (error) => end(false, error.message))
      .once('close', (code) => end(code === 0));
  });
}

/** An agent may be pulling meanwhile, and would merge what FETCH_HEAD has. The oldest git that works cannot leave that alone. */
export const fetchQuietly = (): string[] =>
  ['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules'].concat(
    requireGit().startsWith('2.28.') ? [] : '--no-write-fetch-head',
  );

export const gitsWords = ({ stderr, stdout }: Ended): string =>
  indented((stderr || stdout).slice(-2000), '  ');
