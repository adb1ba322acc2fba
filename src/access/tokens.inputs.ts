import { agentName } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import { flag, integer, label } from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { projectName } from '../core/project-name.field.js';

export class TokensInput {
  @Optional(projectName, 'The one project that the token is bound to.')
  project_path?: string;
}

export class NewTokenInput extends TokensInput {
  @Optional(agentName, 'The one agent that it may write as.')
  agent_name?: string;

  @Optional(flag, 'It may change nothing.')
  read_only: Default<boolean> = false;

  @Optional(label, 'A note of whose it is.')
  label?: string;
}

export class RevokeInput extends TokensInput {
  @Needed(integer(1, 2 ** 31 - 1), "The token's id.")
  id!: number;
}
