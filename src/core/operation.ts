import 'reflect-metadata';
import type { Static, TSchema } from '@sinclair/typebox';
import type { InputClass } from './input.js';

/** What a caller's token allows. */
export interface Principal {
  admin: boolean;
  readOnly: boolean;
  /** The one project that it may see. */
  projectId?: number;
  /** The one agent that it may write as. */
  agentName?: string;
}

/** A provider with methods that are operations. */
export type ServiceClass = new (...args: never[]) => object;

interface Described<I extends object, Name extends string = string> {
  /** Also the name of its MCP tool, and in camel case that of its method. */
  name: Name;
  route: `${'GET' | 'POST'} /${string}`;
  description: string;
  /** `public` needs no token, `read` any token, `write` one that is not read-only. */
  access: 'public' | 'read' | 'write' | 'admin';
  input: InputClass<I>;
  /** The field that names the agent who calls: presence, tokens and the rate limit use it. */
  actor?: keyof I & string;
  /** Set if a program calls it for the agent, so that it is no sign of the agent itself. */
  isUnattended?: true;
  /** Set when the handler finds its project itself, as it may not exist yet. */
  findsProject?: true;
  /** Whether MCP offers it. */
  tool?: true;
  /** The media type of a request body that is streamed to the handler in place of JSON. */
  upload?: string;
  /** A request header that stands for a field, and overrides it. */
  headers?: Record<string, keyof I & string>;
}

export interface OperationDefinition extends Described<Record<string, unknown>> {
  method: 'GET' | 'POST';
  path: string;
  answer?: TSchema;
  /** The media type of an answer that is streamed as text. */
  streams?: string;
  owner: ServiceClass;
  handler: (input: object, call: never) => Promise<unknown>;
}

type Output = { answer: TSchema } | { streams: string };

type Result<O extends Output> = O extends { answer: infer S extends TSchema }
  ? Static<S>
  : AsyncIterable<string>;

type CamelCase<Name> = Name extends `${infer Word}_${infer Rest}`
  ? `${Word}${Capitalize<CamelCase<Rest>>}`
  : Name;

/** The clients' contract takes an operation's name from its method, so the two must agree. */
type Handles<Name, I, A> = <H extends (input: I, call: never) => Promise<A>>(
  prototype: object,
  method: CamelCase<Name>,
  descriptor: TypedPropertyDescriptor<H>,
) => void;

const OPERATIONS = Symbol('operations');

export function operationsOf(service: ServiceClass): OperationDefinition[] {
  return (Reflect.getOwnMetadata(OPERATIONS, service) as OperationDefinition[] | undefined) ?? [];
}

/** Declares a method as an operation. It is served once its module lists its class in `services`. */
export function Operation<Name extends string, I extends object, O extends Output>(
  definition: Described<I, Name> & O,
): Handles<Name, I, Result<O>> {
  return (prototype, _method, descriptor) => {
    const owner = prototype.constructor as ServiceClass;
    const [method, path] = definition.route.split(' ');
    const operation = { ...definition, method, path, owner, handler: descriptor.value };
    Reflect.defineMetadata(OPERATIONS, [...operationsOf(owner), operation], owner);
  };
}
