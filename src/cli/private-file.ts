import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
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

/** It may hold a token or a password, so only its owner may read it. */
export function writePrivateFile(file: string, value: object): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
