import { PageSize, ProjectInput, Wait } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import { choice, commaSeparated, cursor, listOf } from '../core/field-kinds.js';
import { Optional } from '../core/input.js';
import { EVENT_NAMES } from './events.answers.js';

const types = commaSeparated(listOf(choice(EVENT_NAMES), 100));

class TypedInput extends ProjectInput {
  @Optional(types, 'Only events of this type, or of several separated by commas.')
  type?: string[];
}

export class EventsInput extends TypedInput {
  @Optional(cursor, 'Only events with a higher seq.')
  after: Default<number> = 0;

  @PageSize()
  limit: Default<number> = 200;

  @Wait('an event matches')
  wait?: number;
}

export class StreamInput extends TypedInput {
  @Optional(
    cursor,
    'Begin after this seq; by default from now. The Last-Event-ID header overrides it.',
  )
  after?: number;
}
