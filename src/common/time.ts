/** An instant in RFC 3339 UTC with milliseconds. Two of them compare correctly as strings. */
export type Instant = string;

export function addSeconds(instant: Instant, seconds: number): Instant {
  return new Date(Date.parse(instant) + seconds * 1000).toISOString();
}

export function millisecondsBetween(earlier: Instant, later: Instant): number {
  return Date.parse(later) - Date.parse(earlier);
}

export function earliest(instants: (Instant | null | undefined)[]): Instant | null {
  return instants.reduce<Instant | null>(
    (first, each) => (each && (!first || each < first) ? each : first),
    null,
  );
}

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Of seconds, or a span such as 90s, 30m, 2h or 1d. NFKC is for the full-width digits of a Chinese keyboard. */
export function secondsOfSpan(text: string): number | undefined {
  const [, amount, unit = ''] =
    /^(\d{1,9}(?:\.\d+)?) ?([smhd]?)$/i.exec(text.normalize('NFKC').trim()) ?? [];
  return amount === undefined
    ? undefined
    : Math.round(Number(amount) * UNIT_SECONDS[unit.toLowerCase()]!);
}
