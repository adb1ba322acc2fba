import { Injectable } from '@nestjs/common';
import type { Logged } from '../core/events.js';
import { Operation } from '../core/operation.js';
import { isUnavailable, ProjectDeleted } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { ChangeFeed } from '../store/change-feed.js';
import { Database } from '../store/database.js';
import { EventLog } from '../store/event-log.js';
import { readLastSeq } from '../store/project-head.js';
import { ANY_EVENT, type Interest } from '../store/subscription.js';
import { OUTAGE_RETRY_MS, Waits } from '../store/waits.js';
import { EventsAnswer } from './events.answers.js';
import { EventsInput, StreamInput } from './events.inputs.js';

const KEEP_ALIVE_MS = 15_000;

const interestIn = (types: string[] | undefined): Interest => ({
  topics: [ANY_EVENT],
  concerns: ({ type }) => types?.includes(type) ?? true,
});

/** An event that this instance has just committed may carry more than the log keeps. */
const frameOf = ({ seq, type, at, agent_name, data }: Logged): string =>
  `id: ${seq}\ndata: ${JSON.stringify({ seq, type, at, agent_name, data })}\n\n`;

@Injectable()
export class EventsService {
  constructor(
    private readonly database: Database,
    private readonly eventLog: EventLog,
    private readonly feed: ChangeFeed,
    private readonly waits: Waits,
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
    return this.waits.read(call, wait, interestIn(type), async () => {
      const answer = await this.eventLog.read(this.database.large.bulk, call.project.id, {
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

  /**
   * A stream that keeps up is handed its events by the feed. Any other reads them from the log, only
   * as fast as its reader takes frames, so nothing piles up here.
   */
  private async *follow(
    call: ProjectCall,
    after: number,
    types: string[] | undefined,
  ): AsyncGenerator<string> {
    const subscription = this.feed.subscribe(call, interestIn(types));
    const isOver = (): boolean => call.signal.aborted || this.feed.closing;
    try {
      yield `retry: 1000\n: following after ${after}\n\n`;
      for (let news: Logged[] | undefined; !isOver();) {
        let [isQuiet, hasFailed] = [true, false];
        try {
          const through = news ? after : await readLastSeq(this.database, call.project.id);
          const pages = news
            ? [news.filter(({ seq }) => seq > after)]
            : this.eventLog.pages(this.database.large.bulk, call.project.id, {
                after,
                through,
                types,
              });
          for await (const events of pages) {
            if (isOver()) return;
            if (events.length === 0) continue;
            yield events.map(frameOf).join('');
            [after, isQuiet] = [events.at(-1)!.seq, false];
          }
          after = Math.max(after, through);
        } catch (error) {
          if (!isUnavailable(error)) throw error;
          hasFailed = true;
        }
        if (isQuiet) yield ': keep-alive\n\n';
        news = await subscription.sleep(hasFailed ? OUTAGE_RETRY_MS : KEEP_ALIVE_MS);
        if (hasFailed) news = undefined;
      }
    } catch (error) {
      if (!(error instanceof ProjectDeleted)) throw error;
    } finally {
      subscription.close();
    }
  }
}
