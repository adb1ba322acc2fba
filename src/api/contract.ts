// What clients may send and will get, derived from the operations. It holds only types.
import type { Given } from '../core/defaults.js';
import type { MODULES } from './modules.js';

type Features = (typeof MODULES)[number]['feature'];

type Listed<Feature, Key extends string> =
  Feature extends Record<Key, (infer Item)[]> ? Item : never;

type SnakeCase<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${SnakeCase<Rest>}`
  : '';

type OperationsOf<Service> = Service extends new (...args: never[]) => infer Methods
  ? {
      [Method in keyof Methods]: Methods[Method] extends (
        input: infer I,
        call: never,
      ) => Promise<infer A>
        ? { name: SnakeCase<Method>; input: Given<I>; answer: A }
        : never;
    }[keyof Methods]
  : never;

/** The input and answer of each operation, by its name. */
export type Contract = {
  [Operation in OperationsOf<Listed<Features, 'services'>> as Operation['name']]: Operation;
};

export type OperationName = keyof Contract;
export type AnswerOf<Name extends OperationName> = Contract[Name]['answer'];

/** A field of this operation, or of any of these. */
export type FieldOf<Name extends OperationName = OperationName> = Name extends unknown
  ? keyof Contract[Name]['input'] & string
  : never;

/** What a caller gives. Each client adds `project_path` itself. */
export type InputOf<Name extends OperationName> = Omit<Contract[Name]['input'], 'project_path'>;

/** Refuses a field that the operation lacks, even in a variable or a spread, as TypeScript would not. */
export type Exactly<Input, Name extends OperationName> = Input &
  Record<Exclude<keyof Input, FieldOf<Name>>, never>;

/** A client's way of calling. */
export type Caller = <Name extends OperationName, Input extends InputOf<Name>>(
  name: Name,
  input: Exactly<Input, Name>,
) => Promise<AnswerOf<Name>>;

export type EventName = Listed<Features, 'events'>['type'];
