import { secondsOfSpan } from '../common/time.js';
import { ProjectInput } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import { type FieldKind, integer, time } from '../core/field-kinds.js';
import { Optional } from '../core/input.js';
import { LIMITS } from '../protocol/limits.js';

const LONGEST_SPAN_SECONDS = 365 * 86_400;

const isSpan = (value: unknown): boolean =>
  (secondsOfSpan(String(value)) ?? Infinity) <= LONGEST_SPAN_SECONDS;

const timeOrSpan: FieldKind = {
  ...time,
  convert: (raw) => (isSpan(raw) ? String(raw) : time.convert(raw)),
  fault: (value) =>
    isSpan(value) || !time.fault(value)
      ? undefined
      : 'must be a span of up to a year, such as 8h, or a time such as 2026-01-31T09:30:00Z',
};

export class AttentionInput extends ProjectInput {
  @Optional(timeOrSpan, 'Add what has happened in this span, such as 8h, or since this time.')
  since?: string;

  @Optional(integer(1, LIMITS.pageSize), 'Most items of each kind, 1 to 200.')
  limit: Default<number> = 20;
}
