import { FormatRegistry, Type, type Static, type TSchema } from '@sinclair/typebox';
import { TypeCompiler, type TypeCheck } from '@sinclair/typebox/compiler';
import { entry } from '../core/collections.js';
import type { EventTypes, StoredEvent } from '../core/events.js';
import { time } from '../core/field-kinds.js';
import type { NextStep } from '../core/next-step.js';
import { adviceOf, Problem } from '../core/problem.js';
import { Event } from './events.answers.js';

const FORMAT = 'agent-mail-export';
const FORMAT_VERSION = 1;

FormatRegistry.Set('date-time', (text) => time.fault(text) === undefined);

/** The first line. The count of events is what shows that a file was cut off. */
const Header = Type.Object({
  format: Type.Literal(FORMAT),
  version: Type.Integer({ minimum: 1 }),
  project: Type.String(),
  events: Type.Integer({ minimum: 1 }),
});
export type Header = Static<typeof Header>;

const headerCheck = TypeCompiler.Compile(Header);
const eventCheck = TypeCompiler.Compile(
  Type.Object({ ...Event.properties, version: Type.Integer({ minimum: 1 }) }),
);
const dataChecks = new Map<TSchema, TypeCheck<TSchema>>();

export const headerLine = (project: string, events: number): string =>
  `${JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, project, events })}\n`;

export const eventLine = ({ seq, type, version, at, agent_name, data }: StoredEvent): string =>
  `${JSON.stringify({ seq, type, version, at, agent_name, data })}\n`;

export function badExport(
  detail: string,
  advice: string | NextStep = { action: 'send_whole_export' },
): Problem {
  return new Problem('invalid_request', `${detail} Nothing was imported.`, adviceOf(advice));
}

function checked<S extends TSchema>(check: TypeCheck<S>, value: unknown, where: string): Static<S> {
  if (check.Check(value)) return value;
  const { path, message } = check.Errors(value).First()!;
  throw badExport(`${where} is wrong${path && ` at ${path}`}: ${message.toLowerCase()}.`);
}

export function parseHeader(value: unknown): Header {
  const { format, version } = (value ?? {}) as Partial<Header>;
  if (format !== FORMAT)
    throw badExport('The first line is not the header of an agent-mail export.');
  if (typeof version === 'number' && version > FORMAT_VERSION)
    throw badExport(
      `The export has format version ${version}, which is newer than this program.`,
      'Upgrade agent-mail.',
    );
  return checked(headerCheck, value, 'The header');
}

export function parseEvent(value: unknown, expectedSeq: number, types: EventTypes): StoredEvent {
  const { seq, type, version, at, agent_name, data } = checked(
    eventCheck,
    value,
    `Event ${expectedSeq}`,
  );
  if (seq !== expectedSeq)
    throw badExport(`Event ${expectedSeq} is missing: the next line has seq ${seq}.`);
  if ((seq === 1) !== (type === 'project.created'))
    throw badExport(
      `Event ${seq} is ${type}, but the first event, and no other, must be project.created.`,
    );
  const shape = types.shapeOf(type, version);
  if (!shape)
    throw badExport(
      `Event ${seq} is version ${version} of ${type}, which is newer than this program.`,
      'Upgrade agent-mail.',
    );
  const dataCheck = entry(dataChecks, shape, () => TypeCompiler.Compile(shape));
  checked(dataCheck, data, `The data of event ${seq}`);
  return { seq, type, version, at, agent_name, data };
}
