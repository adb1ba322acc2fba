import { FormatRegistry, Type, type Static, type TSchema } from '@sinclair/typebox';
import { TypeCompiler, type TypeCheck } from '@sinclair/typebox/compiler';
import { EVENT_VERSION, type Logged } from '../core/events.js';
import { time } from '../core/field-kinds.js';
import { Problem } from '../core/problem.js';
import { Event, EVENT_TYPES } from './event-catalogue.js';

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
  Type.Object({ ...Event.properties, version: Type.Literal(EVENT_VERSION) }),
);
const dataChecks = new Map(
  EVENT_TYPES.map(({ type, shape }) => [type, TypeCompiler.Compile(shape)]),
);

export const headerLine = (project: string, events: number): string =>
  `${JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, project, events })}\n`;

export const eventLine = ({ seq, type, at, agent_name, data }: Logged): string =>
  `${JSON.stringify({ seq, type, version: EVENT_VERSION, at, agent_name, data })}\n`;

export function badExport(
  detail: string,
  hint = 'Send the whole file that GET /api/admin/export gave, unchanged; with curl use --data-binary, not -d.',
): Problem {
  return new Problem('invalid_request', `${detail} Nothing was imported.`, { hint });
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

export function parseEvent(value: unknown, expectedSeq: number): Logged {
  const { seq, type, at, agent_name, data } = checked(eventCheck, value, `Event ${expectedSeq}`);
  if (seq !== expectedSeq)
    throw badExport(`Event ${expectedSeq} is missing: the next line has seq ${seq}.`);
  if ((seq === 1) !== (type === 'project.created'))
    throw badExport(
      `Event ${seq} is ${type}, but the first event, and no other, must be project.created.`,
    );
  return {
    seq,
    type,
    at,
    agent_name,
    data: checked(dataChecks.get(type)!, data, `The data of event ${seq}`),
  };
}
