/** Whether a time is less than `ms` away. One that is far ahead was noted before the clock was set back. */
export const isWithin = (ms: number, at: number | undefined, now = Date.now()): boolean =>
  at !== undefined && Math.abs(now - at) < ms;
