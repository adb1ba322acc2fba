import { Argument, InvalidArgumentError, Option } from 'commander';
import type { FieldOf } from '../../api/contract.js';
import { secondsOfSpan } from '../../common/time.js';
import type { FieldSchema } from '../../core/field-kinds.js';
import { LIMITS } from '../../protocol/limits.js';

/** Fields whose flag is not simply their name with hyphens. */
const SHORT_NAMES: Partial<Record<FieldOf, string>> = {
  agent_name: 'agent',
  body_md: 'body',
  idle_timeout_seconds: 'idle-timeout',
  task_description: 'task',
  thread_id: 'thread',
  ttl_seconds: 'ttl',
};

const nameOf = (field: FieldOf): string => SHORT_NAMES[field] ?? field.replaceAll('_', '-');

const isDuration = (field: FieldOf): boolean => field === 'wait' || field.endsWith('_seconds');

/** NFKC, for the full-width digits and commas of a Chinese keyboard. */
const halfWidth = (text: string): string => text.normalize('NFKC').trim();

function parseDuration(text: string): number {
  const seconds = secondsOfSpan(text);
  if (seconds === undefined)
    throw new InvalidArgumentError('Give seconds, or a span such as 90s, 30m, 2h or 1d.');
  return seconds;
}

function parseInteger(text: string): number {
  const digits = halfWidth(text).replace(/^#/, '');
  if (!/^\d+$/.test(digits)) throw new InvalidArgumentError('Give a whole number.');
  return Number(digits);
}

function parseChoice(text: string, choices: readonly string[]): string {
  const choice = halfWidth(text).toLowerCase().replace(/[- ]/g, '_');
  if (!choices.includes(choice)) throw new InvalidArgumentError(`Give ${choices.join(', ')}.`);
  return choice;
}

function parse(field: FieldOf, schema: FieldSchema, text: string, before?: unknown): unknown {
  if (schema.type === 'array') {
    // A path may hold a comma; names, ids and types cannot.
    const items =
      field === 'paths' || field === 'forget' ? [text] : text.split(/[,，、\s]+/).filter(Boolean);
    const parsed = items.map((item) => parse(field, schema.items!, item));
    return [...((before as unknown[] | undefined) ?? []), ...parsed];
  }
  if (field === 'reviews' && text === '') return text;
  if (isDuration(field)) return parseDuration(text);
  if (schema.enum) return parseChoice(text, schema.enum);
  return schema.type === 'integer' ? parseInteger(text) : text;
}

function helpOf(field: FieldOf, schema: FieldSchema): string {
  const choices = schema.enum ? ` One of ${schema.enum.join(', ')}.` : '';
  const unit = isDuration(field) ? ' A span such as 5m works too.' : '';
  const longest = field === 'wait' ? ` Alone, it is the longest: ${LIMITS.waitSeconds}.` : '';
  return `${schema.description}${choices}${unit}${longest}`;
}

export function optionFor(field: FieldOf, schema: FieldSchema): Option {
  const flag = `--${nameOf(field)}`;
  if (schema.type === 'boolean') return new Option(flag, schema.description);
  const kind = isDuration(field) ? 'seconds' : schema.type === 'integer' ? 'n' : 'value';
  const value = field === 'wait' ? `[${kind}]` : `<${schema.type === 'array' ? 'list' : kind}>`;
  return new Option(`${flag} ${value}`, helpOf(field, schema)).argParser((text, before) =>
    parse(field, schema, text, before),
  );
}

export function argumentFor(field: FieldOf, schema: FieldSchema, isRequired: boolean): Argument {
  const name = `${nameOf(field)}${schema.type === 'array' ? '...' : ''}`;
  const help =
    field === 'paths' ? 'Files, folders or globs, relative to this folder.' : schema.description;
  return new Argument(isRequired ? `<${name}>` : `[${name}]`, help).argParser((text, before) =>
    parse(field, schema, text, before),
  );
}

/** Gives a bare --wait its value, so that it does not take the path after it for one. */
export function completeWait(words: string[]): string[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const isBare = (at: number): boolean =>
    at < end && words[at] === '--wait' && !/^[\d.]+[smhd]?$/i.test(halfWidth(words[at + 1] ?? ''));
  return words.map((word, at) => (isBare(at) ? `--wait=${LIMITS.waitSeconds}` : word));
}
