import { spawnSync } from 'node:child_process';

/** What git prints, without the last line break; undefined if it fails. */
export function git(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8', maxBuffer: Infinity });
  return status === 0 ? stdout.replace(/\r?\n$/, '') : undefined;
}
