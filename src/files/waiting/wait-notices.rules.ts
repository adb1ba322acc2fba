import { groupBy } from '../../common/collections.js';
import { addSeconds, type Instant } from '../../common/time.js';
import { inBrief, pathList, type Notice } from '../../mail/notices.rules.js';
import type { BlockedWaiter } from './blockers.js';
import type { ToldWait } from './waiters.queries.js';

/** A file that changes hands quickly is worth no mail. */
const WORTH_TELLING_SECONDS = 1;

export type Wait = ToldWait & { path: string };

const keyOf = ({ reservation_id, holder, waiter }: ToldWait): string =>
  `${reservation_id} ${holder} ${waiter}`;

const settlesAt = (since: Instant): Instant => addSeconds(since, WORTH_TELLING_SECONDS);

/** When waits will have lasted long enough to be told of. */
export const settlingTimes = (line: BlockedWaiter[], now: Instant): Instant[] =>
  line
    .flatMap(({ waiter, blockers }) => [
      waiter.since,
      ...blockers.map(({ created_at }) => created_at),
    ])
    .map(settlesAt)
    .filter((at) => at > now);

/** For each reservation the first in line, unless its holder has heard of that one. */
export function untoldWaits(line: BlockedWaiter[], told: ToldWait[], now: Instant): Wait[] {
  const isSettled = (since: Instant): boolean => settlesAt(since) <= now;
  const waits = line.flatMap(({ waiter, blockers }) =>
    blockers
      .filter(({ created_at }) => isSettled(created_at) && isSettled(waiter.since))
      .map(({ id, agent_name, path }) => ({
        reservation_id: id,
        holder: agent_name,
        waiter: waiter.agent_name,
        path,
      })),
  );
  const known = new Set(told.map(keyOf));
  return [...groupBy(waits, ({ reservation_id }) => reservation_id).values()]
    .map(([first]) => first!)
    .filter((wait) => !known.has(keyOf(wait)));
}

export function waitNotices(waits: Wait[]): Notice[] {
  return [...groupBy(waits, ({ holder, waiter }) => `${holder} ${waiter}`).values()].map((own) => {
    const paths = own.map(({ path }) => path);
    return {
      to: own[0]!.holder,
      importance: 'normal',
      subject: `${own[0]!.waiter} waits for your reservation: ${inBrief(paths)}`,
      body_md: paths.length > 1 ? pathList(paths) : '',
      advice: ['awaited'],
      premises: own.map(({ reservation_id, waiter }) => ({
        kind: 'awaited',
        id: reservation_id,
        name: waiter,
      })),
    };
  });
}
