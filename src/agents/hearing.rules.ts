/** A service that was last seen working longer ago than this was not working meanwhile. */
const LONGEST_TICK_MS = 2500;
const GAPS_KEPT = 1000;
/** Reactions have made up for a gap by this long after it. */
const RECOVERY_MS = 10_000;

/** When this instance could hear its agents. Times are those of the wall clock, which goes on in a sleep. */
export interface Heard {
  lastAt: number;
  /** The times in which it was stopped, paused or without its database. */
  gaps: { from: number; to: number }[];
}

/** With the news that it is working now. */
export function stillHearing({ lastAt, gaps }: Heard, now: number): Heard {
  const gap = now - lastAt > LONGEST_TICK_MS ? [{ from: lastAt, to: now }] : [];
  return { lastAt: now, gaps: [...gaps, ...gap].slice(-GAPS_KEPT) };
}

/** The part of an agent's silence, up to `lastAt`, in which its calls would have been heard. */
export function heardSilence({ lastAt, gaps }: Heard, silentMs: number): number {
  const since = lastAt - silentMs;
  return gaps.reduce((ms, { from, to }) => ms - Math.max(0, to - Math.max(from, since)), silentMs);
}

/** How long ago the gap began that has only just ended; 0 if there is none. */
export function sinceGapBegan({ lastAt, gaps }: Heard): number {
  const gap = gaps.find(({ to }) => to <= lastAt && to > lastAt - RECOVERY_MS);
  return gap ? lastAt - gap.from : 0;
}
