import { nameKey } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import { identifier, integer, nameOf, type FieldKind } from './field-kinds.js';
import { Needed, Optional } from './input.js';
import { projectName } from './project-name.field.js';

/** An agent's name where the service's own is fine too, as in a filter. */
export const anyName = nameOf('_.@:-');

export const agentName: FieldKind = {
  ...anyName,
  fault: (value) =>
    anyName.fault(value) ??
    (nameKey(value as string) === SERVICE_NAME
      ? `must not be ${SERVICE_NAME}, which is reserved for the service's own notices`
      : undefined),
};

/** Everywhere else `to` is a list, so a list of one is taken here too. */
export const oneAgent: FieldKind = {
  ...agentName,
  convert: (raw) => agentName.convert(Array.isArray(raw) && raw.length === 1 ? raw[0] : raw),
};

export const roleName = nameOf('_.:-');

export const PageSize = (most: number = LIMITS.pageSize): PropertyDecorator =>
  Optional(integer(1, most), `Most results to return, 1 to ${most}.`);

export const Wait = (until: string): PropertyDecorator =>
  Optional(integer(0, LIMITS.waitSeconds), `Seconds to wait until ${until}.`);

export class NoInput {}

export class ProjectInput {
  @Needed(projectName, 'The project: the absolute path of its folder, or its repository.')
  project_path!: string;
}

export class WriteInput extends ProjectInput {
  @Optional(
    identifier,
    'Any unique text. A repeat within 24 hours gets the first answer and does nothing.',
  )
  idempotency_key?: string;
}

export class AgentWriteInput extends WriteInput {
  @Needed(agentName, 'Your agent name.')
  agent_name!: string;
}
