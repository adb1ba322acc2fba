import type { Caller } from '../../api/contract.js';
import type { TrackedMessage } from '../data/queries.js';
import type { Query } from '../data/use-query.js';
import { idOf, type Route } from '../place/route.js';
import { keepIn, keptIn, visit } from '../place/visit.js';

const PAGE_SIZE = 25;
/** A page that may reach the thread's end has room for what comes while it is read. */
const ROOM = 2 * PAGE_SIZE;
const BEFORE_CHOSEN = 5;

/** Where a page begins. It stays as it was first found, so new mail moves nothing. */
interface Start {
  after_id: number;
  limit: number;
  hasEarlier: boolean;
}

export interface ThreadPage {
  /** Oldest first. */
  messages: TrackedMessage[];
  hasEarlier: boolean;
  hasLater: boolean;
}

/** The start of the page that the address asks for. That of the newest comes with its messages. */
async function findStart(
  call: Caller,
  thread_id: string,
  { before, after, message }: Route,
): Promise<[Start, newest?: TrackedMessage[]]> {
  if (after) return [{ after_id: idOf(after)!, limit: ROOM, hasEarlier: idOf(after)! > 0 }];
  const chosen = Number(message) || undefined;
  const { messages, has_more: hasEarlier } = await call('list_messages', {
    thread_id,
    before_id: chosen ? chosen + 1 : idOf(before),
    limit: chosen ? BEFORE_CHOSEN + 1 : PAGE_SIZE,
  });
  const after_id = (messages.at(-1)?.id ?? 1) - 1;
  const limit = (before && !chosen && messages.length) || ROOM;
  return [{ after_id, limit, hasEarlier }, before || chosen ? undefined : messages.toReversed()];
}

export function pageQuery(id: string, place: Route): Query<ThreadPage> {
  const here = visit.value;
  return {
    key: ['thread', id, here.id],
    topics: ['message'],
    keepsLastAnswer: true,
    load: async (call) => {
      const known = keptIn<Start>(here, `start of ${id}`);
      const [start, newest] = known ? [known] : await findStart(call, id, place);
      keepIn(here, `start of ${id}`, start);
      const { hasEarlier, ...page } = start;
      if (newest?.length) return { messages: newest, hasEarlier, hasLater: false };
      const { messages, has_more } = await call('get_thread', { id, ...page, receipts: true });
      return { messages: messages as TrackedMessage[], hasEarlier, hasLater: has_more };
    },
  };
}
