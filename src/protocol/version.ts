import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

function findPackageRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) ? folder : findPackageRoot(dirname(folder));
}

/** The same folder whether the code runs from src/ or from dist/. */
export const PACKAGE_ROOT = findPackageRoot(import.meta.dirname);

export const VERSION = (
  JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as { version: string }
).version;

export const DESCRIPTION =
  'Mail, tasks, file reservations and landing for coding agents that share a repository.';
