import { entry, groupBy, unique } from '../core/collections.js';
import { quote } from '../core/text.js';
import { pathList, pathsInBrief, type Notice } from '../mail/notices.rules.js';
import type { Decision } from './expiry.rules.js';
import type { NotHeld, Reservation } from './files.answers.js';
import type { HoldEvent, ReleaseCause } from './files.events.js';
import type { Hold } from './holds.queries.js';
import { pathSharedWithHold } from './patterns/overlap.js';
import { heldPattern, type Pattern } from './patterns/pattern.js';
import type { WorkBudget } from './patterns/work-budget.js';
import { ownHoldsByKey } from './reserving.rules.js';

export function release(
  holds: Reservation[],
  by: string | null,
  cause: ReleaseCause,
  reason?: string,
): HoldEvent[] {
  return holds.map((reservation) => ({
    type: 'reservation.released',
    agent_name: by,
    data: { reservation, cause, reason },
  }));
}

/** Ends holds whoever has them, and tells each holder who did it and why. */
export function forceRelease(holds: Reservation[], by: string, reason: string): Decision {
  const others = holds.filter(({ agent_name }) => agent_name !== by);
  const notices = [...groupBy(others, ({ agent_name }) => agent_name)].map(([to, own]): Notice => {
    const paths = own.map(({ path }) => path);
    return {
      to,
      importance: 'high',
      subject: `${by} released your reservation: ${pathsInBrief(paths)}`,
      body_md: `${by} ended your hold on:\n\n${pathList(paths)}\n\nTheir reason:\n\n${reason.replace(/^/gm, '> ')}\n\nStop editing there, or reserve again.`,
    };
  });
  return { events: release(holds, by, 'forced', reason), notices };
}

/** `src/auth` names a hold on `src/auth/` too, and the other way round. */
function keysNamedBy({ key }: Pattern): string[] {
  return [key, key.endsWith('/**') ? key.slice(0, -'/**'.length) : `${key}/**`];
}

/** The agent's holds that these paths name, and the paths that name none. */
export function holdsNamed(
  patterns: Pattern[],
  agentName: string,
  holds: Hold[],
): { named: Hold[]; unmatched: Pattern[] } {
  const own = ownHoldsByKey(agentName, holds);
  const found = patterns.map(
    (pattern) => keysNamedBy(pattern).flatMap((key) => own.get(key) ?? [])[0],
  );
  return {
    named: unique(found.filter((hold) => hold !== undefined)),
    unmatched: patterns.filter((_, index) => !found[index]),
  };
}

export interface Surroundings {
  live: Hold[];
  expired: Hold[];
  budget: WorkBudget;
}

export function whyNotHeld(
  patterns: Pattern[],
  agentName: string,
  { live, expired, budget }: Surroundings,
): NotHeld[] {
  const expiredByKey = ownHoldsByKey(agentName, expired);
  const ownFirst = live.toSorted(
    (a, b) => Number(b.agent_name === agentName) - Number(a.agent_name === agentName),
  );
  const parsed = new Map<Hold, Pattern>();
  const heldOf = (hold: Hold, asked: Pattern): Pattern =>
    entry(parsed, hold, () => heldPattern(hold.path, asked, budget));
  return patterns.map((pattern) => {
    const lost = expiredByKey.get(pattern.key);
    const near = ownFirst.find(
      (hold) => pathSharedWithHold(pattern, heldOf(hold, pattern), budget) !== undefined,
    );
    const reasons = [
      lost && `Your hold expired at ${lost.expires_at}.`,
      near &&
        (near.agent_name === agentName
          ? `It is part of, or overlaps, your hold ${quote(near.path)}: name that path.`
          : `${near.agent_name} holds ${quote(near.path)}.`),
    ];
    return { path: pattern.path, detail: reasons.filter(Boolean).join(' ') || 'Nobody holds it.' };
  });
}
