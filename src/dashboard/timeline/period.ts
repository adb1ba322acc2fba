import type { Route } from '../place/route.js';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** The lengths that the timeline can show, each with the distance between its ticks. */
export const SPANS = [
  { name: '5m', length: 5 * MINUTE, tick: MINUTE },
  { name: '15m', length: 15 * MINUTE, tick: 3 * MINUTE },
  { name: '1h', length: HOUR, tick: 10 * MINUTE },
  { name: '6h', length: 6 * HOUR, tick: HOUR },
  { name: '24h', length: 24 * HOUR, tick: 4 * HOUR },
  { name: '7d', length: 168 * HOUR, tick: 24 * HOUR },
] as const;
export type Span = (typeof SPANS)[number];

export interface Period {
  start: number;
  end: number;
}

export const spanOf = ({ span }: Route): Span =>
  SPANS.find(({ name }) => name === span) ?? SPANS[2];

export const instant = (time: number): string => new Date(time).toISOString();

/** How far into the period a time lies, from 0 to 100. */
export const percentOf = (time: number, { start, end }: Period): number =>
  Math.min(100, Math.max(0, ((time - start) / (end - start)) * 100));

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** Round times of the local clock. Midnight is labelled with its day. */
export function ticksOf({ start, end }: Period, { tick }: Span): { time: number; label: string }[] {
  const zone = new Date(start).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let local = Math.ceil((start - zone) / tick) * tick; local + zone <= end; local += tick) {
    const time = local + zone;
    ticks.push({ time, label: (local % (24 * HOUR) === 0 ? DAY : CLOCK).format(time) });
  }
  return ticks;
}

/** The end of a period of this length in which the moment lies as far along as it does now, or else midway. */
export function endAround(moment: number, length: number, shown?: Period): number {
  const isShown = shown && moment >= shown.start && moment <= shown.end;
  return Math.round(moment + length * (isShown ? 1 - percentOf(moment, shown) / 100 : 0.5));
}
