import { digestOf } from '../system/short-digest.js';
import type { Notes } from './notes.js';

const CHANGED = 'changed-elsewhere';

/** Who has unmerged changes to some files. */
export interface ChangedElsewhere {
  who: string;
  paths: string[];
}

/** The watcher leaves this for the hook before an edit, which then need not ask the service. */
export function noteOthersChanges(session: Notes<unknown>, changes: ChangedElsewhere[]): void {
  const text = JSON.stringify(changes);
  if (text !== (session.textOf(CHANGED) ?? '[]')) session.set(CHANGED, text);
}

/** Those of the files that others change too, unless the session has heard of that file before. */
export function unmentioned(
  session: Notes<unknown>,
  files: string[],
): { path: string; who: string[] }[] {
  const text = files.length > 0 ? session.textOf(CHANGED) : undefined;
  if (!text || !files.some((path) => text.includes(JSON.stringify(path)))) return [];
  const changes = JSON.parse(text) as ChangedElsewhere[];
  return files
    .map((path) => ({
      path,
      who: changes.filter(({ paths }) => paths.includes(path)).map(({ who }) => who),
    }))
    .filter(({ path, who }) => who.length > 0 && session.claim(`mentioned-${digestOf(path)}`));
}
