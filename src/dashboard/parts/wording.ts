const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** A length of time in its largest whole unit, such as "42m". Hours come with their minutes. */
export function duration(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => milliseconds >= size) ?? UNITS[3];
  const whole = `${Math.max(0, Math.floor(milliseconds / size))}${unit}`;
  const rest = milliseconds % size;
  return unit === 'h' && rest >= 60_000 ? `${whole} ${duration(rest)}` : whole;
}

export const number = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

const FULL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const fullTime = (time: string | number): string => FULL_TIME.format(new Date(time));

/** Whether any of the texts holds what the person typed into a filter. */
export function passes(filter: string, ...texts: (string | null)[]): boolean {
  const wanted = filter.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}
