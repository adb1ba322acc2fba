import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { createParser } from 'eventsource-parser';
import type { InputOf } from '../../api/contract.js';
import type { Event } from '../../events/events.answers.js';
import { isUnreachable } from '../failure.js';
import { eventLine } from '../output/project-views.js';
import { print, warn } from '../output/text.js';
import { open } from '../service/http.js';
import { operationNamed } from '../service/known-operations.js';
import { inProject } from '../workspace/project.js';
import { contextFor, withExamples, type SharedFlags } from './context.js';
import { addFieldFlags, valuesOf } from './route-command.js';

const RECONNECT_MS = 1000;
/** Far longer than the pause between the service's keep-alives. */
const SILENCE_MS = 90_000;

const operation = operationNamed('stream_events');

async function watch(input: InputOf<'stream_events'>, flags: SharedFlags): Promise<never> {
  const { endpoint, project } = await contextFor(operation, flags);
  for (let hasConnected = false; ; await sleep(RECONNECT_MS)) {
    const stream = await inProject(project!, operation.name, (names) =>
      open(endpoint, operation, { ...names, ...input }, { timeoutMs: SILENCE_MS }),
    ).catch((error: unknown) => {
      if (!hasConnected || !isUnreachable(error)) throw error;
    });
    if (!stream) continue;
    hasConnected = true;
    warn(`Watching ${project!.name}.`);
    const parser = createParser({
      // The opening comment says where "now" is, in case the stream breaks before any event.
      onComment(comment) {
        const now = /^following after (\d+)/.exec(comment)?.[1];
        if (now) input.after ??= Number(now);
      },
      onEvent({ data }) {
        const event = JSON.parse(data) as Event;
        print(flags.json ? data : eventLine(event));
        input.after = event.seq;
      },
    });
    stream.setEncoding('utf8').on('data', (text: string) => parser.feed(text));
    // A break is met as an end is.
    await finished(stream).catch(() => {});
    warn('The connection was lost. Trying again.');
  }
}

export function addWatch(program: Command): void {
  const command = program.command('watch').description("follow the project's log, a line an event");
  const options = addFieldFlags(command, operation);
  withExamples(command, 'agent-mail watch', 'agent-mail watch --type message.sent --json').action(
    () =>
      watch(
        valuesOf(options, command.opts()) as InputOf<'stream_events'>,
        command.optsWithGlobals(),
      ),
  );
}
