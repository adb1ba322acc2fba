import { isSameName } from '../../common/text.js';
import type { Event } from '../../events/events.answers.js';
import type { Message } from '../../mail/mail.answers.js';
import { didYouMean } from '../../protocol/next-step.js';
import type { Context } from '../service-client/call.js';
import { patientCalls } from '../service-client/patient-call.js';
import { isRefusal } from '../system/failure.js';
import { print, warn } from '../system/terminal.js';
import { runFor } from './run-for.js';
import { eventLine } from './views/project-views.js';

export interface MailFlags {
  to: string;
  exec?: string;
  json?: boolean;
}

/** Shows each message to one name, or runs a command for each. */
export async function mailHandler(
  context: Context,
  { to, exec, json }: MailFlags,
): Promise<(event: Event) => Promise<void>> {
  const name = to.trim();
  await patientCalls(context)('get_agent', { name }).catch((error: unknown) => {
    if (!isRefusal(error, 'unknown_agent')) throw error;
    const near = didYouMean(error.problem.next?.suggestions);
    warn(`Nothing has been sent to ${name} so far. ${near}`.trim());
  });
  return async (event) => {
    const message = { ...(event.data as Message), created_at: event.at, seq: event.seq };
    if (![...message.to, ...message.cc].some((each) => isSameName(each, name))) return;
    if (exec === undefined) return print(json ? JSON.stringify(message) : eventLine(event));
    await runFor(message, exec, `message ${message.id}`);
  };
}
