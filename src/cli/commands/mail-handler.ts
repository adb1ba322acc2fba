import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isSameName } from '../../common/text.js';
import type { Event } from '../../events/events.answers.js';
import type { Message } from '../../mail/mail.answers.js';
import { didYouMean } from '../../protocol/next-step.js';
import type { Context } from '../service-client/call.js';
import { patientCalls } from '../service-client/patient-call.js';
import { isRefusal, messageOf } from '../system/failure.js';
import { print, warn } from '../system/terminal.js';
import { eventLine } from './views/project-views.js';

const SLOW_MS = 60_000;

export interface MailFlags {
  to: string;
  exec?: string;
  json?: boolean;
}

/** A message is a peer's words, so none of it goes into the command line or the environment. */
async function runFor(message: Message, command: string): Promise<void> {
  const child = spawn(command, { shell: true, stdio: ['pipe', 'inherit', 'inherit'] });
  // The command need not read it.
  child.stdin.on('error', () => {}).end(`${JSON.stringify(message)}\n`);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (code !== 0) throw new Error(signal ? `It got ${signal}.` : `It exited with ${code}.`);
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
    const slow = setTimeout(
      () => warn(`The command still runs for message ${message.id}. Later mail waits for it.`),
      SLOW_MS,
    );
    await runFor(message, exec).catch((error) =>
      warn(`The command failed for message ${message.id}. ${messageOf(error)}`),
    );
    clearTimeout(slow);
  };
}
