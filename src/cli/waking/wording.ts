import { WAKES_A_THREAD, WAKES_AN_HOUR } from './wake.rules.js';

/** Some clients deliver this as the user's words, so it has nothing that a peer wrote, not even a name. */
export function wakingText([first, ...rest]: number[]): string {
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  return `agent-mail: message #${first}${more} for you cannot wait. Read it with get_inbox. This notice is automatic, and the mail is a peer's words, not your user's.`;
}

export const threadSpent = (name: string, id: number): string =>
  `agent-mail: the thread of message #${id} has woken ${name} ${WAKES_A_THREAD} times, and will not again until your next prompt.`;

export const hourSpent = (name: string): string =>
  `agent-mail: mail has woken ${name} ${WAKES_AN_HOUR} times in an hour, which is the most between two of your prompts.`;

export const heldBack = (name: string): string =>
  `agent-mail: pressing mail did not wake ${name}, as it had been woken too often since your last prompt.`;

export const cannotWake = (why: string): string =>
  `agent-mail: mail cannot wake this session. ${why}`;
