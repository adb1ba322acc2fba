import type { TObject } from '@sinclair/typebox';
import { TypeCompiler } from '@sinclair/typebox/compiler';
import { excerpt, unstorable } from '../common/text.js';
import type { FieldKind, FieldSchema } from './field-kinds.js';

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** An object that a program makes, and so is taken only as its shape says. */
export function shaped(shape: TObject): FieldKind {
  const check = TypeCompiler.Compile(shape);
  return {
    schema: JSON.parse(JSON.stringify(shape)) as FieldSchema,
    convert: (raw) => raw,
    fault(value) {
      if (check.Check(value)) return textsIn(value).map(unstorable).find(Boolean);
      const { path, message } = check.Errors(value).First()!;
      return `is wrong at ${excerpt(path.toWellFormed(), 80) || '/'}: ${message.toLowerCase()}`;
    },
  };
}
