import type { Stretch } from '../../files/files.answers.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { now } from '../data/clock.js';
import { byPath, unionBy, type PathFilter } from '../data/path-filter.js';
import type { Query } from '../data/use-query.js';
import { passes } from '../parts/wording.js';
import { instant, type Period, type Span } from './period.js';

export const MOST_STRETCHES = 1000;
export const MOST_MARKS = 200;

export interface History {
  span: Span;
  period: Period;
  filter: string;
  stretches: Stretch[];
  messages: MessageHeader[];
  hasMoreStretches: boolean;
  hasMoreMessages: boolean;
}

/** What happened in a span that ends at `until`, or else at the present. */
export function historyQuery(
  span: Span,
  until: string | undefined,
  filter: PathFilter,
): Query<History> {
  const { length } = span;
  return {
    key: ['history', length, until, filter],
    keepsLastAnswer: true,
    ...(!until && { topics: ['reservation', 'message'], everyMs: 10_000 }),
    load: async (call) => {
      // The service names the fault in a mistyped time.
      const since = instant((Date.parse(until ?? '') || now.peek()) - length);
      const input = { since, until, limit: MOST_STRETCHES };
      const [mail, held, covering] = await Promise.all([
        call('list_messages', { until, limit: MOST_MARKS }),
        call('get_reservation_history', input),
        byPath(filter, (path) => call('get_reservation_history', { ...input, path })),
      ]);
      const end = Date.parse(until ?? held.now);
      const period = { start: end - length, end };
      const messages = mail.messages.filter(
        ({ created_at }) => Date.parse(created_at) >= period.start,
      );
      return {
        span,
        period,
        filter: filter.text,
        stretches: unionBy(
          ({ id, from, until }) => `${id} ${from} ${until}`,
          covering?.stretches ?? [],
          held.stretches.filter(({ agent_name, path, reason }) =>
            passes(filter.text, agent_name, path, reason),
          ),
        ),
        messages,
        hasMoreStretches: held.has_more,
        hasMoreMessages: mail.has_more && messages.length === MOST_MARKS,
      };
    },
  };
}
