import { distance } from 'fastest-levenshtein';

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
export function normalise(text: string, form: 'NFC' | 'NFKC' = 'NFC'): string {
  if (text.length <= 100) return text.normalize(form);
  const parts = text.split(/([\p{M}\uff9e\uff9f]{100})/u);
  return parts.map((part) => part.normalize(form)).join('');
}

/** The form in which agent and thread names are compared. */
export function nameKey(name: string): string {
  // Lower, upper, lower folds pairs such as ß and SS, or the two small sigmas.
  return normalise(name.toLowerCase().toUpperCase().toLowerCase());
}

/** Up to three candidates that `wanted` may be a slip for, nearest first. */
export function nearNames(wanted: string, candidates: Iterable<string>): string[] {
  const target = cut(wanted, 200).toLowerCase();
  const tolerance = Math.min(4, Math.max(1, Math.ceil(target.length / 3)));
  const near: { name: string; score: number }[] = [];
  for (const name of candidates) {
    const other = cut(name, 200).toLowerCase();
    const edits = distance(target, other);
    const [shorter, longer] = other.length < target.length ? [other, target] : [target, other];
    const contained = shorter.length >= 3 && longer.includes(shorter);
    if (contained || edits <= tolerance)
      near.push({ name, score: contained ? Math.min(edits, 2) : edits });
  }
  return near
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ name }) => name);
}

/** A sentence that suggests near names, followed by a space; empty when none is near. */
export function didYouMean(wanted: string, candidates: Iterable<string>): string {
  const near = nearNames(wanted, candidates);
  return near.length > 0
    ? `Did you mean ${near.map((name) => JSON.stringify(name)).join(' or ')}? `
    : '';
}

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
