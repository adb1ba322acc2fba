import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { createParser } from 'eventsource-parser';
import type { InputOf } from '../../api/contract.js';
import type { Event } from '../../events/events.answers.js';
import { inProject } from '../service-client/call.js';
import { open } from '../service-client/http.js';
import { operationNamed } from '../service-client/known-operations.js';
import type { SharedFlags } from '../system/environment.js';
import { isTransient, wrongUsage } from '../system/failure.js';
import { print, warn } from '../system/terminal.js';
import { watchAttention } from './attention.js';
import { contextFor, withExamples } from './context.js';
import { type MailFlags, mailHandler } from './mail-handler.js';
import { addFieldFlags, valuesOf } from './route-command.js';
import { eventLine } from './views/project-views.js';

const RECONNECT_MS = 1000;
/** Far longer than the pause between the service's keep-alives. */
const SILENCE_MS = 90_000;

const operation = operationNamed('stream_events');

/** Until the stream ends or breaks. Its opening comment says where "now" is, in case no event comes. */
async function* eventsIn(stream: Readable, onStart: (seq: number) => void): AsyncGenerator<Event> {
  const events: Event[] = [];
  const parser = createParser({
    onComment(comment) {
      const now = /^following after (\d+)/.exec(comment)?.[1];
      if (now) onStart(Number(now));
    },
    onEvent: ({ data }) => events.push(JSON.parse(data) as Event),
  });
  try {
    for await (const text of stream.setEncoding('utf8')) {
      parser.feed(text as string);
      yield* events.splice(0);
    }
  } catch {
    // A break is met as an end is.
  }
}

async function watch(
  input: InputOf<'stream_events'>,
  flags: SharedFlags & Partial<MailFlags> & { attention?: boolean },
): Promise<never> {
  const { to, exec } = flags;
  if ([to, exec].some((text) => text?.trim() === ''))
    throw wrongUsage('--to and --exec must not be empty.');
  const isOfAttention = flags.attention ?? (exec && !to);
  if (isOfAttention && (to ?? input.type ?? input.after) !== undefined)
    throw wrongUsage(
      'What needs attention is not in the log, so it takes no --to, --type or --after.',
    );
  if (to && input.type) throw wrongUsage('--to follows only mail, so it takes no --type.');
  const context = await contextFor(operation, flags);
  if (isOfAttention) return watchAttention(context, flags);
  const { endpoint, project } = context;
  const handle: (event: Event) => Promise<void> | void = to
    ? await mailHandler(context, { ...flags, to })
    : (event) => print(flags.json ? JSON.stringify(event) : eventLine(event));
  if (to) input.type = ['message.sent'];
  for (const signal of exec ? (['SIGINT', 'SIGTERM'] as const) : [])
    process.once(signal, () => {
      warn(`To go on from here and miss nothing, add --after ${input.after ?? 0}.`);
      process.kill(process.pid, signal);
    });
  for (let hasConnected = false; ; await sleep(RECONNECT_MS)) {
    const stream = await inProject(project!, operation.name, (names) =>
      open(endpoint, operation, { ...names, ...input }, { timeoutMs: SILENCE_MS }),
    ).catch((error: unknown) => {
      if (!hasConnected || !isTransient(error)) throw error;
    });
    if (!stream) continue;
    hasConnected = true;
    warn(`Watching ${project!.name}.`);
    // The next event is read only once the last is handled, and a reconnection begins there.
    for await (const event of eventsIn(stream, (now) => (input.after ??= now))) {
      await handle(event);
      input.after = event.seq;
    }
    warn('The connection was lost. Trying again.');
  }
}

export function addWatch(program: Command): void {
  const command = program.command('watch').description("follow the project's log, a line an event");
  const options = addFieldFlags(command, operation);
  command
    .option('--attention', 'What needs you, in place of the log. --exec without --to means this.')
    .option('--to <name>', 'Only mail that is sent or copied to this name.')
    .option(
      '--exec <command>',
      'A shell command to run for each, with the message or item as JSON on stdin.',
    );
  withExamples(
    command,
    'agent-mail watch',
    'agent-mail watch --type message.sent --json',
    'agent-mail watch --to human --exec ./notify-me.sh',
    'agent-mail watch --attention --exec ./ring-me.sh',
  ).action(() =>
    watch(valuesOf(options, command.opts()) as InputOf<'stream_events'>, command.optsWithGlobals()),
  );
}
