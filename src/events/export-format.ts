import { FormatRegistry, Type, type Static, type TSchema } from '@sinclair/typebox';
import { TypeCompiler, type TypeCheck } from '@sinclair/typebox/compiler';
import { entry } from '../common/collections.js';
import type { EventTypes, StoredEvent } from '../core/events.js';
import { time } from '../core/field-kinds.js';
import { EXPORT_FORMAT, EXPORT_VERSIONS } from '../protocol/export-header.js';
import type { NextStep } from '../protocol/next-step.js';
import { adviceOf, Problem } from '../protocol/problem.js';
import { Event } from './events.answers.js';

FormatRegistry.Set('date-time', (text) => time.fault(text) === undefined);

/** The first line. The count of events is what shows that a file was cut off. */
const Header = Type.Object({
  format: Type.Literal(EXPORT_FORMAT),
  version: Type.Integer({ minimum: 1 }),
  project: Type.String(),
  events: Type.Integer({ minimum: 1 }),
});
export type Header = Static<typeof Header>;

const headerCheck = TypeCompiler.Compile(Header);
const severalCheck = TypeCompiler.Compile(Type.Object({ projects: Type.Integer({ minimum: 0 }) }));
const eventCheck = TypeCompiler.Compile(
  Type.Object({ ...Event.properties, version: Type.Integer({ minimum: 1 }) }),
);
const dataChecks = new Map<TSchema, TypeCheck<TSchema>>();

export const headerLine = (project: string, events: number): string =>
  `${JSON.stringify({ format: EXPORT_FORMAT, version: EXPORT_VERSIONS.one, project, events })}\n`;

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

export const isHeader = (value: unknown): boolean =>
  (value as Partial<Header> | null)?.format === EXPORT_FORMAT;

/** How many projects follow, if this is the first line of several. */
export function parseProjectCount(value: unknown): number | undefined {
  const isOfSeveral =
    isHeader(value) &&
    (value as Header).version === EXPORT_VERSIONS.several &&
    'projects' in (value as object);
  return isOfSeveral ? checked(severalCheck, value, 'The header').projects : undefined;
}

export function parseHeader(value: unknown, where: string): Header {
  if (!isHeader(value)) throw badExport(`${where} is not the header of an agent-mail export.`);
  const { version } = value as Partial<Header>;
  if (typeof version === 'number' && version > EXPORT_VERSIONS.one)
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
