import type { Notes } from '../identity/notes.js';
import type { Wake } from './wake.rules.js';

const WAKES = 'wakes';

/** Clients give a prompt's hook our own texts too, and their notices of background work. */
export const isPersons = (prompt: string): boolean =>
  !/^\s*(agent-mail: |<task-notification>|<system-reminder>)/.test(prompt);

export const readWakes = (session: Notes<unknown>): Wake[] =>
  JSON.parse(session.textOf(WAKES) ?? '[]') as Wake[];

export const writeWakes = (session: Notes<unknown>, wakes: Wake[]): void =>
  session.set(WAKES, JSON.stringify(wakes));

export const forgetWakes = (session: Notes<unknown>): boolean => session.unclaim(WAKES);
