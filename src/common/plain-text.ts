import { excerpt } from './text.js';

/** Control characters, and the marks that reorder text or break a line unseen. */
// eslint-disable-next-line no-control-regex
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

const escaped = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that cannot drive a terminal. JSON stays JSON with the same value. */
export const escapeControls = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(UNSAFE, escaped);

/** One line of at most `max` characters, with its controls escaped. */
export function oneLine(text: string, max = Infinity): string {
  return excerpt(escapeControls(text.replace(/\s*[\t\r\n]\s*/g, ' ').trim()), max);
}

/** Another agent's words, in quotes that they cannot close. */
export const quoted = (text: string, max: number): string => JSON.stringify(oneLine(text, max));

/** A path or a name that another agent may have chosen. Only one that can be nothing else goes without quotes. */
export const shownPath = (path: string, max: number): string =>
  /^[\w./*@-]+$/.test(path) ? oneLine(path, max) : quoted(path, max);

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Such as "in 5m" or "2h ago". */
export function fromNow(time: string, now = Date.now()): string {
  const seconds = Math.round((Date.parse(time) - now) / 1000);
  const size = Math.abs(seconds);
  const [unit, name] =
    size < 120 ? [1, 's'] : size < 7200 ? [60, 'm'] : size < 172_800 ? [3600, 'h'] : [86_400, 'd'];
  const span = `${Math.round(size / unit)}${name}`;
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

/** A line for each of the first `max` items, and one that counts the rest. */
export function bullets<T>(items: T[], max: number, describe: (item: T) => string): string[] {
  const rest = items.length > max ? [`- and ${items.length - max} more`] : [];
  return [...items.slice(0, max).map((item) => `- ${describe(item)}`), ...rest];
}

/** A body, set in so that it cannot pass for our own words or the head of another message. */
export const indented = (body: string, indent = '    '): string =>
  escapeControls(body)
    .trimEnd()
    .replace(/^(?=.)/gm, indent);

/** When a reservation ends, such as "in 5m" or "with task 3". */
export const endOf = ({ expires_at, task_id }: { expires_at: string; task_id?: number }): string =>
  task_id ? `with task ${task_id}` : fromNow(expires_at);
