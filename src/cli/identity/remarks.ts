import { digestOf } from '../system/short-digest.js';
import type { Notes } from './notes.js';

const UNSAID = 'for-person';

/** Leaves a line for the next hook to show the person, as a background process has no screen. */
export function leaveRemark(session: Notes<unknown>, text: string): void {
  const unsaid = session.textOf(UNSAID);
  if (!unsaid?.includes(text)) session.set(UNSAID, [unsaid ?? [], text].flat().join('\n'));
}

export function leaveRemarkOnce(session: Notes<unknown>, text: string): void {
  if (session.claim(`remarked-${digestOf(text)}`)) leaveRemark(session, text);
}

export function takeRemarks(session: Notes<unknown>): string | undefined {
  const text = session.has(UNSAID) ? session.textOf(UNSAID) : undefined;
  return text && session.unclaim(UNSAID) ? text : undefined;
}
