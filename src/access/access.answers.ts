import { Type, type Static } from '@sinclair/typebox';
import { Answer, NullableText } from '../core/shapes.js';

export const AccessAnswer = Answer({
  admin: Type.Boolean(),
  read_only: Type.Boolean(),
  agent_name: NullableText,
});
export type AccessAnswer = Static<typeof AccessAnswer>;
