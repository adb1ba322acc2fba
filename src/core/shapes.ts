import {
  Type,
  type Static,
  type TNull,
  type TObject,
  type TProperties,
  type TSchema,
  type TUnion,
  type TUnsafe,
} from '@sinclair/typebox';

export const Time = Type.String({ format: 'date-time' });
export const Id = Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER });
export const Strings = Type.Array(Type.String());

export function Nullable<T extends TSchema>(shape: T): TUnion<[T, TNull]> {
  return Type.Union([shape, Type.Null()]);
}

export function OneOf<const T extends string>(values: readonly T[]): TUnsafe<T> {
  return Type.Unsafe<T>(Type.Union(values.map((value) => Type.Literal(value))));
}

export const NullableText = Nullable(Type.String());

export const Warning = Type.Object({ code: Type.String(), detail: Type.String() });
export type Warning = Static<typeof Warning>;

const warnings = Type.Optional(Type.Array(Warning));

/** The shape of a success, which may always carry warnings. */
export function Answer<T extends TProperties>(
  members: T,
): TObject<T & { warnings: typeof warnings }> {
  return Type.Object({ ...members, warnings });
}

/** Adds `warnings` only when there are some, to keep answers brief. */
export function withWarnings<T extends object>(
  answer: T,
  list: Warning[],
): T & { warnings?: Warning[] } {
  const { warnings: earlier = [] } = answer as { warnings?: Warning[] };
  return list.length > 0 ? { ...answer, warnings: [...earlier, ...list] } : answer;
}

export const TimedOut = Type.Optional(
  Type.Boolean({
    description:
      'Present when `wait` was given. True also if a warning says that waiting would not help.',
  }),
);
