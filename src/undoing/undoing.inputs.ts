import { ProjectInput } from '../core/common.inputs.js';
import { id, line, listOf, textual } from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { projectName } from '../core/project-name.field.js';
import { LIMITS } from '../protocol/limits.js';
import { isLongEnough, REDACTED, SHORTEST_TEXT } from './redaction/sought-text.js';

/** Its faults never echo it. A copied secret often brings a line break along. */
const secret = textual(
  (text) => {
    if (!isLongEnough(text))
      return `must have at least ${SHORTEST_TEXT} characters, or it would be found in other words too`;
    if (Buffer.byteLength(text) > LIMITS.bodyBytes)
      return `is longer than the ${LIMITS.bodyBytes} bytes that any stored text has`;
    return REDACTED.includes(text.toLowerCase()) ? `must not be part of ${REDACTED}` : undefined;
  },
  { minLength: SHORTEST_TEXT },
  (text) => text.trim(),
);

export class RedactInput extends ProjectInput {
  @Optional(secret, `The text to take out, ${SHORTEST_TEXT} characters or more.`)
  text?: string;

  @Optional(id, 'In place of text: the message whose subject and body are to go.')
  message_id?: number;

  @Needed(line, 'Why, for the log.')
  reason!: string;
}

export class DeleteInput extends ProjectInput {
  @Needed(projectName, "The project's name, to show that you mean it.")
  confirm!: string;
}

export class RenameInput extends ProjectInput {
  @Needed(projectName, "The new name: usually the repository's new remote.")
  name!: string;

  @Optional(
    listOf(projectName, LIMITS.pathsPerCall, 0),
    'Names or folders that shall no longer mean this project.',
  )
  forget?: string[];
}
