import { agentName, PageSize, ProjectInput, WriteInput } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  flag,
  hash,
  id,
  identifier,
  label,
  line,
  listOf,
  pathText,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { LIMITS } from '../protocol/limits.js';
import { type Ending, ENDINGS, STEPS } from './landings.answers.js';

const files = listOf(pathText, LIMITS.pathsPerCall, 0);

const Lander = (): PropertyDecorator =>
  Optional(agentName, 'Your agent name; a person may leave it out.');

export class JoinInput extends WriteInput {
  @Lander() agent_name?: string;

  @Needed(identifier, 'The branch to land on, without its remote.')
  target!: string;

  @Optional(label, 'The branch that has the work.')
  branch: Default<string> = '';

  @Needed(hash, 'The commit to land.')
  commit!: string;

  @Optional(listOf(id, LIMITS.idsPerCall, 0), 'The tasks whose work it has.')
  task_ids?: number[];

  @Needed(identifier, "The lander's machine.")
  host!: string;

  @Needed(identifier, 'The id of its clone.')
  clone!: string;

  @Optional(flag, 'Mail the outcome to the agent.')
  detached: Default<boolean> = false;
}

class OwnLandingInput extends WriteInput {
  @Lander() agent_name?: string;

  @Needed(id, 'A landing of yours.')
  landing_id!: number;
}

export class WatchInput extends OwnLandingInput {
  @Optional(identifier, 'That of the last answer. It waits up to two seconds for another.')
  version?: string;
}

export class StepInput extends OwnLandingInput {
  @Needed(choice(STEPS), 'How far it has come.')
  state!: (typeof STEPS)[number];

  @Needed(hash, 'The commit that it was merged onto.')
  base!: string;

  @Optional(hash, 'The merge.')
  candidate?: string;

  @Optional(flag, 'Whether the remote took the candidate.')
  published?: boolean;
}

export class EndLandingInput extends OwnLandingInput {
  @Needed(choice(ENDINGS), 'What came of it.')
  state!: Ending;

  @Optional(hash, 'If it has landed, the commit of the target.')
  candidate?: string;

  @Optional(files, 'The files that have landed, or that conflict.')
  files?: string[];

  @Optional(files, 'Files with changes that have not landed. Their reservations stay.')
  pending?: string[];

  @Optional(line, "Why it has not landed. Never the check's output.")
  detail?: string;
}

export class LandingsInput extends ProjectInput {
  @Optional(identifier, 'Only those for this branch.')
  target?: string;

  @PageSize()
  limit: Default<number> = 20;
}
