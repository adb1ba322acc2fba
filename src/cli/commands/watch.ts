import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Event } from '../../events/event-catalogue.js';
import { isUnreachable } from '../failure.js';
import { eventLine } from '../output/project-views.js';
import { print, warn } from '../output/text.js';
import { open, type Input } from '../service/http.js';
import { operationNamed } from '../service/operations.js';
import { inProject } from '../workspace/project.js';
import { contextFor, withExamples, type SharedFlags } from './context.js';
import { addFieldFlags, valuesOf } from './route-command.js';

const RECONNECT_MS = 1000;
/** Far longer than the pause between the service's keep-alives. */
const SILENCE_MS = 90_000;

const operation = operationNamed('stream_events');

/** The `name: value` lines of a stream of server-sent events, until it ends or breaks. */
async function* fieldsOf(chunks: AsyncIterable<string>): AsyncGenerator<[string, string]> {
  let unfinished = '';
  try {
    for await (const chunk of chunks) {
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop()!;
      for (const line of lines) {
        const [, name, value] = /^(\w*): ?(.*)/s.exec(line) ?? [];
        if (name !== undefined) yield [name, value!];
      }
    }
  } catch {
    // The caller reconnects after a break as it does after an end.
  }
}

async function watch(input: Input, flags: SharedFlags): Promise<never> {
  const { endpoint, project } = await contextFor(operation, flags);
  for (let hasConnected = false; ; await sleep(RECONNECT_MS)) {
    const stream = await inProject(project!, operation, (names) =>
      open(endpoint, operation, { ...names, ...input }, { timeoutMs: SILENCE_MS }),
    ).catch((error: unknown) => {
      if (!hasConnected || !isUnreachable(error)) throw error;
    });
    if (!stream) continue;
    hasConnected = true;
    warn(`Watching ${project!.name}.`);
    for await (const [name, value] of fieldsOf(stream.setEncoding('utf8'))) {
      // The opening comment says where "now" is, in case the stream breaks before any event.
      if (name === '') input.after ??= /^following after (\d+)/.exec(value)?.[1];
      if (name !== 'data') continue;
      const event = JSON.parse(value) as Event;
      print(flags.json ? value : eventLine(event));
      input.after = event.seq;
    }
    warn('The connection was lost. Trying again.');
  }
}

export function addWatch(program: Command): void {
  const command = program.command('watch').description("follow the project's log, a line an event");
  const options = addFieldFlags(command, operation);
  withExamples(command, 'agent-mail watch', 'agent-mail watch --type message.sent --json').action(
    () => watch(valuesOf(options, command.opts()), command.optsWithGlobals()),
  );
}
