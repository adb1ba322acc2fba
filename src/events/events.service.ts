import { Injectable } from '@nestjs/common';
import type { Logged } from '../core/events.js';
import { Operation, type ProjectCall } from '../core/operation.js';
import { isUnavailable } from '../core/problem.js';
import { ChangeFeed, OUTAGE_RETRY_MS } from '../store/change-feed.js';
import { Database } from '../store/database.js';
import { EventLog } from '../store/event-log.js';
import { readLastSeq } from '../store/project-head.js';
import { ANY_EVENT, type Interest } from '../store/subscription.js';
import { EventsAnswer } from './events.answers.js';
import { EventsInput, StreamInput } from './events.inputs.js';

const KEEP_ALIVE_MS = 15_000;

const interestIn = (types: string[] | undefined): Interest => ({
  topics: [ANY_EVENT],
  concerns: ({ type }) => types?.includes(type) ?? true,
});

const frameOf = (event: Logged): string => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;

@Injectable()
export class EventsService {
  constructor(
    private readonly database: Database,
    private readonly eventLog: EventLog,
    private readonly feed: ChangeFeed,
  ) {}

  @Operation({
    name: 'list_events',
    route: 'GET /api/events',
    description: "Read the project's log, oldest first.",
    access: 'read',
    input: EventsInput,
    answer: EventsAnswer,
  })
  listEvents({ after, type, limit, wait }: EventsInput, call: ProjectCall): Promise<EventsAnswer> {
    return this.feed.waitFor(call, wait, interestIn(type), async () => {
      const answer = await this.eventLog.read(this.database, call.project.id, {
        after,
        types: type,
        limit,
      });
      return { answer, satisfied: answer.events.length > 0 };
    });
  }

  @Operation({
    name: 'stream_events',
    route: 'GET /api/events/stream',
    description:
      "Follow the project's log as server-sent events: `id` is the seq, and `data` the event.",
    access: 'read',
    headers: { 'last-event-id': 'after' },
    input: StreamInput,
    streams: 'text/event-stream',
  })
  async streamEvents(
    { after, type }: StreamInput,
    call: ProjectCall,
  ): Promise<AsyncIterable<string>> {
    return this.follow(call, after ?? (await readLastSeq(this.database, call.project.id)), type);
  }

  /** Reads from the log only as fast as the reader takes frames, so nothing piles up here. */
  private async *follow(
    call: ProjectCall,
    after: number,
    types: string[] | undefined,
  ): AsyncGenerator<string> {
    const subscription = await this.feed.subscribe(call, interestIn(types));
    try {
      yield `retry: 1000\n: following after ${after}\n\n`;
      while (!call.signal.aborted && !this.feed.closing) {
        let pause = KEEP_ALIVE_MS;
        let isQuiet = true;
        try {
          const through = await readLastSeq(this.database, call.project.id);
          for await (const events of this.eventLog.pages(this.database, call.project.id, {
            after,
            through,
            types,
          })) {
            if (call.signal.aborted || this.feed.closing) return;
            yield events.map(frameOf).join('');
            [after, isQuiet] = [events.at(-1)!.seq, false];
          }
          after = Math.max(after, through);
        } catch (error) {
          if (!isUnavailable(error)) throw error;
          pause = OUTAGE_RETRY_MS;
        }
        if (isQuiet) yield ': keep-alive\n\n';
        await subscription.sleep(pause);
      }
    } finally {
      subscription.close();
    }
  }
}
