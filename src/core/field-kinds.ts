import { isBoolean, isIn, isInt, isISO8601, isRFC3339 } from 'class-validator';
import { characterCount, normalise, quote, unstorable } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';

export interface FieldSchema {
  type: 'string' | 'integer' | 'boolean' | 'array' | 'object';
  description?: string;
  default?: unknown;
  enum?: readonly string[];
  items?: FieldSchema;
  properties?: Record<string, FieldSchema>;
  [keyword: string]: unknown;
}

/** One kind of input value: its conversion, its check and its schema stay together. */
export interface FieldKind {
  schema: FieldSchema;
  /** Turns the forms that people type into the canonical one; leaves the rest for `fault`. */
  convert(raw: unknown): unknown;
  /** What is wrong with the value, worded to follow the field's name. */
  fault(value: unknown): string | undefined;
  /** Whether the fault is one of size, which is answered with 413. */
  oversized?(value: unknown): boolean;
  /** Set if null is a value, and not the same as leaving the field out. */
  takesNull?: true;
}

function describe(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

const lowered = (raw: unknown): unknown =>
  typeof raw === 'string' ? raw.trim().toLowerCase() : raw;

/** Text that `check` accepts. Only `tidy` changes it. */
export function textual(
  check: (text: string) => string | undefined,
  schema: Partial<FieldSchema> = {},
  tidy: (text: string) => string = (text) => text,
): FieldKind {
  return {
    schema: { type: 'string', ...schema },
    convert: (raw) =>
      typeof raw === 'string' ? tidy(raw) : Number.isSafeInteger(raw) ? String(raw) : raw,
    fault: (value) =>
      typeof value === 'string'
        ? (unstorable(value) ?? check(value))
        : `must be a string, not ${describe(value)}`,
  };
}

function tooManyBytes(text: string, max: number): string | undefined {
  const bytes = Buffer.byteLength(text);
  return bytes > max ? `is ${bytes} bytes long; the limit is ${max}` : undefined;
}

function limitedText(max: number, mayBeBlank: boolean): FieldKind {
  return textual(
    (text) => {
      if (!mayBeBlank && text.trim() === '') return 'must not be empty';
      const count = characterCount(text);
      return count > max ? `is ${count} characters long; the limit is ${max}` : undefined;
    },
    { maxLength: max },
  );
}

export const line = limitedText(LIMITS.lineCharacters, false);
export const lineOrBlank = limitedText(LIMITS.lineCharacters, true);
export const label = limitedText(LIMITS.labelCharacters, true);
export const identifier = limitedText(LIMITS.labelCharacters, false);

export const hash = textual((text) =>
  /^[0-9a-f]{12,64}$/.test(text) ? undefined : 'must be 12 to 64 hexadecimal digits',
);

export const markdown: FieldKind = {
  ...textual((text) => tooManyBytes(text, LIMITS.bodyBytes)),
  oversized: (value) => typeof value === 'string' && Buffer.byteLength(value) > LIMITS.bodyBytes,
};

export const pathText = textual(
  (text) => (text === '' ? 'must not be empty' : tooManyBytes(text, LIMITS.pathBytes)),
  {},
  (text) => normalise(text.trim()),
);

/** Letters and digits of any script, and the given punctuation. */
export function nameOf(punctuation: string): FieldKind {
  const allowed = new RegExp(
    `^[\\p{L}\\p{M}\\p{N}${punctuation}]{1,${LIMITS.nameCharacters}}$`,
    'u',
  );
  return textual(
    (text) => {
      if (text === '.' || text === '..')
        return `must not be ${quote(text)}, which a URL cannot carry`;
      return allowed.test(text)
        ? undefined
        : `must be 1 to ${LIMITS.nameCharacters} letters, digits or ${punctuation} with no spaces, not ${quote(text)}`;
    },
    { maxLength: LIMITS.nameCharacters },
    (text) => normalise(text.trim()),
  );
}

export function integer(minimum: number, maximum: number = Number.MAX_SAFE_INTEGER): FieldKind {
  const bounded = maximum < Number.MAX_SAFE_INTEGER;
  const range = bounded ? `from ${minimum} to ${maximum}` : `of ${minimum} or more`;
  return {
    schema: { type: 'integer', minimum, ...(bounded && { maximum }) },
    convert(raw) {
      // NFKC turns the full-width digits of an input method into plain ones.
      const typed = typeof raw === 'string' ? normalise(raw, 'NFKC').trim() : '';
      return /^[+-]?\d+(\.0{1,2})?$/.test(typed) ? Number(typed) : raw;
    },
    fault: (value) =>
      isInt(value) && Number(value) >= minimum && Number(value) <= maximum
        ? undefined
        : `must be a whole number ${range}, not ${describe(value)}`,
  };
}

export const id = integer(1);
export const cursor = integer(0);

export const flag: FieldKind = {
  schema: { type: 'boolean' },
  convert: (raw) => (lowered(raw) === 'true' ? true : lowered(raw) === 'false' ? false : raw),
  fault: (value) =>
    isBoolean(value) ? undefined : `must be true or false, not ${describe(value)}`,
};

export function choice(values: readonly string[]): FieldKind {
  return {
    schema: { type: 'string', enum: values },
    convert: lowered,
    fault: (value) =>
      isIn(value, values)
        ? undefined
        : `must be one of ${values.join(', ')}, not ${describe(value)}`,
  };
}

function toInstant(typed: string): string {
  const text = typed
    .trim()
    .toUpperCase()
    .replace(/^(\d{4}-\d\d-\d\d)$/, '$1T00:00:00Z')
    .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
    // An unescaped + in a query string arrives as a space.
    .replace(/ (\d\d:\d\d)$/, '+$1');
  const valid =
    isRFC3339(text) && isISO8601(text, { strict: true }) && !Number.isNaN(Date.parse(text));
  return valid ? new Date(text).toISOString() : typed;
}

export const time = textual(
  (text) =>
    /^[1-9]\d{3}-/.test(text) &&
    !Number.isNaN(Date.parse(text)) &&
    new Date(text).toISOString() === text
      ? undefined
      : `must be a date, or a time with its zone such as 2026-01-31T09:30:00Z, not ${quote(text)}`,
  {},
  toInstant,
);

/** Models sometimes send a list as its JSON text; read as one path, that would reserve nothing. */
function asList(raw: unknown): unknown[] {
  if (Array.isArray(raw)) return raw;
  if (typeof raw !== 'string' || !/^\s*\[\s*(["\]\d]|\{\s*")/.test(raw)) return [raw];
  try {
    return JSON.parse(raw) as unknown[];
  } catch {
    return [raw];
  }
}

export function listOf(item: FieldKind, maxItems: number, minItems = 1): FieldKind {
  return {
    schema: { type: 'array', items: item.schema, minItems, maxItems },
    convert(raw) {
      const list = asList(raw);
      return list.length > maxItems ? list : list.map((value) => item.convert(value));
    },
    fault(value) {
      const list = value as unknown[];
      if (list.length < minItems) return 'must not be an empty list';
      if (list.length > maxItems) return `has ${list.length} entries; the limit is ${maxItems}`;
      for (const [index, member] of list.entries()) {
        const fault = item.fault(member);
        if (fault) return `entry ${index + 1} ${fault}`;
      }
      return undefined;
    },
  };
}

/** For a change: null or an empty text takes the value away. */
export function clearable(kind: FieldKind): FieldKind {
  return {
    ...kind,
    takesNull: true,
    convert: (raw) => (raw === null || lowered(raw) === '' ? null : kind.convert(raw)),
    fault: (value) => (value === null ? undefined : kind.fault(value)),
  };
}

/** A list that may also be one text with commas, as in a query string. */
export function commaSeparated(list: FieldKind): FieldKind {
  const split = (raw: unknown): unknown =>
    typeof raw === 'string' && !/^\s*\[/.test(raw) ? raw.split(/[,，]/) : raw;
  return { ...list, convert: (raw) => list.convert(split(raw)) };
}
