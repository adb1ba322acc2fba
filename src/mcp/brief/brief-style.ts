import { definedOf } from '../../common/collections.js';
import type { FieldSchema } from '../../core/field-kinds.js';
import { oneLine } from '../../common/plain-text.js';
import type { ProblemBody } from '../../protocol/problem.js';
import type { Warning } from '../../core/shapes.js';
import type { Conflict } from '../../files/files.answers.js';
import type { Style } from '../style.js';
import { BRIEF_TOOLS } from './brief-tools.js';
import { conflictLines } from './file-texts.js';
import { lines, warningLines } from './lines.js';

/** Limits are left to the service's errors. */
const bare = ({ type, items, enum: choices }: FieldSchema, description?: string): object =>
  definedOf({
    type,
    items: items && bare(items),
    enum: choices,
    description: description || undefined,
  });

function problemText(problem: ProblemBody): string {
  const { code, detail, hint, next } = problem;
  const conflicts = (problem.conflicts ?? []) as Conflict[];
  // The lines say all that a plain conflict's own words do.
  const isPlainConflict = next?.action === 'ask_or_wait';
  return lines(
    `${code}: ${isPlainConflict ? 'nothing was reserved. Held by:' : oneLine(detail)}`,
    conflictLines(conflicts),
    isPlainConflict
      ? 'Do other work, mail the holder, or repeat with queue.'
      : next?.action !== 'correct_fields' && hint && oneLine(hint),
  );
}

/** Few fields, and answers as short text, sent once. */
export const BRIEF: Style = {
  describe({ name, actor, input }) {
    const { description, fields = {} } = BRIEF_TOOLS[name]!;
    const offered = Object.entries(input.properties).filter(
      ([field]) => field in fields || field === actor || input.required.includes(field),
    );
    const properties = Object.fromEntries(
      offered.map(([field, schema]) => [field, bare(schema, fields[field])]),
    );
    const required = input.required.length > 0 ? input.required : undefined;
    return { description, inputSchema: definedOf({ type: 'object', properties, required }) };
  },

  complete(name, given) {
    const defaults = Object.entries(BRIEF_TOOLS[name]!.defaults?.(given) ?? {});
    return {
      ...given,
      ...Object.fromEntries(defaults.map(([field, value]) => [field, given[field] ?? value])),
    };
  },

  refusal: (problem) => ({ content: [{ type: 'text', text: problemText(problem) }] }),

  answer(name, answer, input) {
    const { warnings, timed_out } = answer as { warnings?: Warning[]; timed_out?: boolean };
    const text = lines(
      BRIEF_TOOLS[name]!.text(answer as never, input),
      timed_out && 'The wait timed out.',
      warningLines(warnings),
    );
    return { content: [{ type: 'text', text }] };
  },
};
