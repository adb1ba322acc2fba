import { isObject, registerDecorator, validateSync } from 'class-validator';
import { entry } from '../common/collections.js';
import { nearNames } from '../common/near-names.js';
import { excerpt } from '../common/text.js';
import type { NextStep } from '../protocol/next-step.js';
import { adviceOf, Problem, type FieldError } from '../protocol/problem.js';
import type { FieldKind, FieldSchema } from './field-kinds.js';

export type InputClass<T extends object = object> = new () => T;

export interface InputSchema {
  type: 'object';
  properties: Record<string, FieldSchema>;
  required: string[];
  additionalProperties: false;
}

interface Field {
  kind: FieldKind;
  description: string;
  required: boolean;
}

const MOST_ERRORS_SHOWN = 10;
const declared = new Map<object, Map<string, Field>>();
const inherited = new Map<InputClass, Map<string, Field>>();

/** class-validator fills in `$value` and the like, which a caller's quoted text may also hold. */
const DOLLAR = '\0';

function declareField(field: Field): PropertyDecorator {
  let fault: string | undefined;
  const validate = (value: unknown): boolean => {
    if (value !== undefined) fault = field.kind.fault(value);
    else fault = field.required ? 'is required' : undefined;
    return fault === undefined;
  };
  return (prototype, property) => {
    const propertyName = String(property);
    entry(declared, prototype.constructor, () => new Map<string, Field>()).set(propertyName, field);
    registerDecorator({
      name: 'field',
      target: prototype.constructor,
      propertyName,
      validator: { validate, defaultMessage: () => `$property ${fault!.replaceAll('$', DOLLAR)}` },
    });
  };
}

export function Needed(kind: FieldKind, description: string): PropertyDecorator {
  return declareField({ kind, description, required: true });
}

/** A field that may be absent or null. The property's initial value is its default. */
export function Optional(kind: FieldKind, description: string): PropertyDecorator {
  return declareField({ kind, description, required: false });
}

function fieldsOf(type: InputClass): Map<string, Field> {
  return entry(inherited, type, () => {
    const parent = Object.getPrototypeOf(type) as InputClass;
    const fromParent = parent === Function.prototype ? [] : fieldsOf(parent);
    return new Map([...fromParent, ...(declared.get(type) ?? [])]);
  });
}

export const hasField = (type: InputClass, name: string): boolean => fieldsOf(type).has(name);

export function schemaOf(type: InputClass): InputSchema {
  const defaults = new type() as Record<string, unknown>;
  const fields = [...fieldsOf(type)];
  const properties = fields.map(([name, { kind, description }]): [string, FieldSchema] => [
    name,
    {
      ...kind.schema,
      description,
      ...(defaults[name] !== undefined && { default: defaults[name] }),
    },
  ]);
  const required = fields.filter(([, field]) => field.required).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

function unknownField(name: string, known: string[]): FieldError {
  const field = excerpt(name.toWellFormed(), 80);
  const stem = name.split(/[_-]|(?=[A-Z][a-z])/, 1)[0]!;
  const [nearest] = [...nearNames(name, known), ...nearNames(stem, known)];
  return {
    field,
    detail: `${field} is not a known field${nearest ? `; did you mean ${nearest}?` : ''}`,
  };
}

/** Converts and checks what a caller sent, and reports every faulty field at once. */
export function parseInput<T extends object>(type: InputClass<T>, raw: Record<string, unknown>): T {
  const fields = fieldsOf(type);
  const input = new type();
  const values = input as Record<string, unknown>;
  const errors: FieldError[] = [];
  for (const name of Object.keys(raw)) {
    const field = fields.get(name);
    if (field && raw[name] !== undefined && (raw[name] !== null || field.kind.takesNull))
      values[name] = field.kind.convert(raw[name]);
    if (!field && errors.length < MOST_ERRORS_SHOWN)
      errors.push(unknownField(name, [...fields.keys()]));
  }
  const advice: string | NextStep =
    errors.length > 0
      ? `The fields of this call are: ${[...fields.keys()].join(', ') || 'none'}.`
      : { action: 'correct_fields' };

  let oversized = false;
  for (const { property, constraints } of validateSync(input, { forbidUnknownValues: false })) {
    oversized ||= fields.get(property)!.kind.oversized?.(values[property]) ?? false;
    errors.push({ field: property, detail: constraints!.field!.replaceAll(DOLLAR, '$') });
  }
  if (errors.length === 0) return input;
  const detail = errors.map((error) => error.detail.replace(/(?<!\?)$/, '.')).join(' ');
  throw new Problem(oversized ? 'too_large' : 'invalid_request', detail, {
    ...adviceOf(advice),
    errors,
  });
}

/** An object within an input, with fields of its own. */
export function nested(type: InputClass): FieldKind {
  return {
    schema: { ...schemaOf(type) },
    convert(raw) {
      if (!isObject(raw)) return raw;
      try {
        return parseInput(type, raw as Record<string, unknown>);
      } catch (error) {
        if (error instanceof Problem) return error;
        throw error;
      }
    },
    fault(value) {
      if (value instanceof Problem) return `is wrong: ${value.message.replace(/\.$/, '')}`;
      return value instanceof type ? undefined : 'must be an object';
    },
  };
}
