import { Type, type Static } from '@sinclair/typebox';
import { Answer, Id, Strings } from '../core/shapes.js';

const AlsoRedacted = Type.Object(
  { messages: Type.Array(Id), tasks: Type.Array(Id), reservations: Type.Array(Id) },
  { description: 'With message_id: what else had its words, up to 1,000 of each.' },
);
export type AlsoRedacted = Static<typeof AlsoRedacted>;

export const RedactAnswer = Answer({
  events: Type.Integer({ description: 'How many events had the text.' }),
  also: Type.Optional(AlsoRedacted),
});
export type RedactAnswer = Static<typeof RedactAnswer>;

export const DeleteAnswer = Answer({
  name: Type.String(),
  events: Type.Integer({ description: 'How many events its log had.' }),
});
export type DeleteAnswer = Static<typeof DeleteAnswer>;

export const RenameAnswer = Answer({
  name: Type.String(),
  other_names: { ...Strings, description: 'The names and folders that it also answers to.' },
});
export type RenameAnswer = Static<typeof RenameAnswer>;
