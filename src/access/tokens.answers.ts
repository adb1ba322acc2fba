import { Type, type Static } from '@sinclair/typebox';
import { Answer, Id, Nullable, NullableText, Time } from '../core/shapes.js';

export const TokenDescription = Type.Object({
  id: Id,
  project_path: NullableText,
  agent_name: NullableText,
  read_only: Type.Boolean(),
  label: NullableText,
  created_at: Time,
  revoked_at: Nullable(Time),
});
export type TokenDescription = Static<typeof TokenDescription>;

export const NewTokenAnswer = Answer({
  id: Id,
  token: Type.String({ description: 'Shown only this once.' }),
});
export type NewTokenAnswer = Static<typeof NewTokenAnswer>;

export const TokensAnswer = Answer({ tokens: Type.Array(TokenDescription) });
export type TokensAnswer = Static<typeof TokensAnswer>;

export const RevokeAnswer = Answer(TokenDescription.properties);
export type RevokeAnswer = Static<typeof RevokeAnswer>;
