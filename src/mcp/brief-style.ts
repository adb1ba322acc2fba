import { definedOf } from '../common/collections.js';
import type { FieldSchema } from '../core/field-kinds.js';
import type { Warning } from '../core/shapes.js';
import type { StartAnswer } from '../sessions/sessions.answers.js';
import { problemText } from '../wording/file-texts.js';
import { lines, warningLines } from '../wording/lines.js';
import { BRIEF_TOOLS } from './brief-tools.js';
import type { Style } from './style.js';

/** Limits are left to the service's errors. */
const bare = (
  { type, items, properties, enum: choices }: FieldSchema,
  description?: string,
): object =>
  definedOf({
    type,
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties)
          .filter(([field]) => field !== 'files')
          .map(([field, schema]) => [field, bare(schema)]),
      ),
    items: items && bare(items),
    enum: choices,
    description: description || undefined,
  });

/** Few fields, and answers as short text, sent once. */
export const BRIEF: Style = {
  describe({ name, actor, input }) {
    const { description, fields = {} } = BRIEF_TOOLS[name]!;
    if (!description) return undefined;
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
      timed_out && !warnings && 'The wait timed out.',
      warningLines(warnings),
    );
    // A hook may need the name that a subagent was given, and reads no prose for it.
    const { agent_name } = name === 'start_session' ? (answer as StartAnswer).agent : {};
    return { content: [{ type: 'text', text }], ...(agent_name && { _meta: { agent_name } }) };
  },
};
