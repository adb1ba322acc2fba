export function characterCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
}

/** The first `max` code points: a cut never splits a surrogate pair. */
export function cut(text: string, max: number): string {
  if (text.length <= max) return text;
  let end = 0;
  for (let taken = 0; taken < max && end < text.length; taken++) {
    end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  }
  return text.slice(0, end);
}

export function excerpt(text: string, max: number): string {
  return cut(text, max) === text ? text : `${cut(text, max - 1)}…`;
}

/** A caller's text as it appears inside an error: quoted, escaped and short. */
export function quote(text: string): string {
  return JSON.stringify(excerpt(text, 120));
}

/** Splits a run of marks that no script has: putting one in order takes quadratic time. */
export function normalise(text: string, form: 'NFC' | 'NFD' | 'NFKC' = 'NFC'): string {
  if (text.length <= 100) return text.normalize(form);
  const parts = text.split(/([\p{M}\uff9e\uff9f]{100})/u);
  return parts.map((part) => part.normalize(form)).join('');
}

/** The form in which agent and thread names are compared. */
export function nameKey(name: string): string {
  // Lower, upper, lower folds pairs such as ß and SS, or the two small sigmas.
  return normalise(name.toLowerCase().toUpperCase().toLowerCase());
}

export const isSameName = (a: string, b: string): boolean => nameKey(a) === nameKey(b);

/** Why PostgreSQL could not store this text exactly, if so. */
export function unstorable(text: string): string | undefined {
  if (text.includes('\0')) return 'contains a NUL character';
  if (!text.isWellFormed()) return 'contains a lone surrogate, which is not valid Unicode';
  return undefined;
}

/** Markdown inline code that shows `text` as it is, whatever backticks it holds. */
export function inlineCode(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  const padding = longestRun > 0 ? ' ' : '';
  return fence + padding + text.replace(/[\r\n]/g, ' ') + padding + fence;
}

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The first of a list, and a count of the rest. */
export const few = (items: (string | number)[], most = 3, between = ', '): string =>
  items.slice(0, most).join(between) +
  (items.length > most ? ` and ${items.length - most} more` : '');
