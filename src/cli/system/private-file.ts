import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ifPossible } from './disk.js';
import { wrongUsage } from './failure.js';

/** A file of this user's own settings, if there is one. `remedy` makes a broken one anew. */
export function readPrivateFile<T extends object>(file: string, remedy: string): T | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8').trim()) as T) };
  } catch {
    throw wrongUsage(`${file} cannot be read as JSON.`, `Delete it, and ${remedy}.`);
  }
}

/**
 * A reader finds the old text or the new, never a part. It may be a secret, so only its owner may read it.
 * With `linkSync` as `put`, a file that exists stays, and that is an error.
 */
export function replaceFile(
  file: string,
  text: string,
  { flush = false, put = renameSync } = {},
): void {
  const draft = `${file}.draft-${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, text, { mode: 0o600, flush });
    put(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

export const writePrivateFile = (file: string, value: object): void =>
  replaceFile(file, `${JSON.stringify(value, null, 2)}\n`, { flush: true });

/** The JSON in a file that can be made anew, unless that is missing or broken. */
export const readIfSound = <T>(file: string): T | undefined =>
  existsSync(file) ? ifPossible(() => JSON.parse(readFileSync(file, 'utf8')) as T) : undefined;
