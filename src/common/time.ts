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
