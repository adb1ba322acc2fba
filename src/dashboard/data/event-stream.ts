import { signal } from '@preact/signals';
import { createParser } from 'eventsource-parser';
import type { Contract, EventName } from '../../api/contract.js';
import { request } from './api.js';
import { announceChange, type Topic } from './changes.js';
import { asFailure, type CallFailure } from './failure.js';

/** The service sends a keep-alive every 15 seconds, so this much silence is a dead connection. */
const SILENCE_MS = 35_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;

export const connection = signal<'connecting' | 'live' | CallFailure>('connecting');

/** A redaction can change what any view shows, and retiring ends what a name owes. */
function topicOf(data: string): Topic | undefined {
  const { type } = JSON.parse(data) as { type: EventName };
  if (type === 'project.redacted' || type === 'agent.retired') return undefined;
  if (type === 'message.pinned' || type === 'message.unpinned') return 'pin';
  return type.split('.')[0] as Topic;
}

async function readStream(project_path: string, stop: AbortSignal): Promise<void> {
  const silence = new AbortController();
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const expectMore = (): void => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
  };
  try {
    expectMore();
    const input: Contract['stream_events']['input'] = { project_path };
    const { body } = await request('stream_events', input, AbortSignal.any([stop, silence.signal]));
    connection.value = 'live';
    // The stream begins at now, and reading the views again covers all before that. So catching
    // up costs the same however much was missed, where a replay would fetch every message.
    announceChange();
    const parser = createParser({ onEvent: ({ data }) => announceChange(topicOf(data)) });
    const texts = body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = await texts.read(); !text.done; text = await texts.read()) {
      expectMore();
      parser.feed(text.value);
    }
  } finally {
    clearTimeout(watchdog);
    silence.abort();
  }
}

async function keepReading(project: string, stop: AbortSignal): Promise<void> {
  let pause = FIRST_RETRY_MS;
  connection.value = 'connecting';
  while (!stop.aborted) {
    const ending = await readStream(project, stop).catch((error: unknown) => error);
    if (stop.aborted) return;
    pause = connection.peek() === 'live' ? FIRST_RETRY_MS : Math.min(pause * 2, LONGEST_RETRY_MS);
    connection.value = asFailure(ending);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Announces a project's changes until the returned function is called. */
export function followProject(project: string): () => void {
  let reading = new AbortController();
  // A browser has six connections for a host, so a hidden tab must not keep one.
  const followIfVisible = (): void => {
    reading.abort();
    reading = new AbortController();
    if (!document.hidden) void keepReading(project, reading.signal);
  };
  followIfVisible();
  document.addEventListener('visibilitychange', followIfVisible);
  return () => {
    document.removeEventListener('visibilitychange', followIfVisible);
    reading.abort();
    connection.value = 'connecting';
  };
}
