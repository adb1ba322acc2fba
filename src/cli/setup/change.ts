import { rmdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { Edit } from '../clients/part.js';
import { realPath } from '../system/disk.js';
import { TextFile } from './text-file.js';

/** One step of `init`. All are worked out before any is applied, so a bad file stops them all. */
export interface Change {
  action: 'create' | 'update' | 'delete';
  path: string;
  apply(): void;
}

/** A link to it stays. A client's folder left empty would make `init` think that the client is in use. */
function deleteWithEmptyFolders(path: string): void {
  rmSync(realPath(path), { force: true });
  try {
    for (let folder = dirname(path); folder !== homedir(); folder = dirname(folder))
      rmdirSync(folder);
  } catch {
    // The first folder that holds anything else stays.
  }
}

export function changeOf(path: string, edit: Edit, newFileMode?: number): Change[] {
  const file = new TextFile(path);
  const text = edit(file.text);
  if (text === file.text) return [];
  if (text === undefined)
    return [{ action: 'delete', path, apply: () => deleteWithEmptyFolders(path) }];
  if (file.text !== undefined) return [{ action: 'update', path, apply: () => file.save(text) }];
  return [{ action: 'create', path, apply: () => file.save(text, newFileMode) }];
}
