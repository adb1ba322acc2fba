import { Type, type Static } from '@sinclair/typebox';
import { Answer, Strings } from '../core/shapes.js';

export const RedactAnswer = Answer({
  events: Type.Integer({ description: 'How many events had the text.' }),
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
