import { ACTIVITIES, AGENT_STATUSES, type Activity, type Agent } from '../agents/agents.answers.js';
import {
  agentName,
  AgentWriteInput,
  ProjectInput,
  roleName,
  WriteInput,
} from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  commaSeparated,
  flag,
  hash,
  identifier,
  integer,
  label,
  lineOrBlank,
  listOf,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { projectName } from '../core/project-name.field.js';
import { LIMITS } from '../protocol/limits.js';

const Task = (): PropertyDecorator =>
  Optional(lineOrBlank, 'What you are working on; others see it.');

export class StartInput extends WriteInput {
  @Optional(
    agentName,
    'Up to 64 letters, digits or -_.@:. A name used before resumes that agent; leave out to be given one.',
  )
  agent_name?: string;

  @Optional(label, 'The coding tool, such as claude-code.')
  program?: string;

  @Optional(label, 'The model.')
  model?: string;

  @Task()
  task_description?: string;

  @Optional(
    commaSeparated(listOf(roleName, LIMITS.roles, 0)),
    'Roles whose tasks you may claim, such as reviewer.',
  )
  roles?: string[];

  @Optional(label, "The machine's name.")
  host?: string;

  @Optional(lineOrBlank, "The checkout's folder on that machine.")
  checkout?: string;

  @Optional(hash, 'What that checkout is known by, whatever it is called.')
  checkout_id?: string;

  @Optional(lineOrBlank, 'The branch; empty if there is none.')
  branch?: string;

  @Optional(projectName, "The repository's remote, which makes all its checkouts one project.")
  repo?: string;

  @Optional(
    identifier,
    "Your tool's session id; without agent_name it resumes the agent that last started with it.",
  )
  session_id?: string;

  @Optional(
    integer(0, LIMITS.ttlSeconds),
    'End the session, and its reservations, after this many seconds without a call; 0 is never.',
  )
  idle_timeout_seconds?: number;
}

export class HeartbeatInput extends AgentWriteInput {
  @Task()
  task_description?: string;
}

export class RetireInput extends AgentWriteInput {
  @Needed(commaSeparated(listOf(agentName, LIMITS.recipients)), 'The agents to retire.')
  names!: string[];
}

export class ActivityInput extends ProjectInput {
  @Needed(agentName, "The agent's name.")
  agent_name!: string;

  @Needed(choice(ACTIVITIES), '`wakeable` is at its prompt, where pressing mail will wake it.')
  activity!: Activity;
}

export class AgentsInput extends ProjectInput {
  @Optional(choice(AGENT_STATUSES), 'Only agents with this status.')
  status?: Agent['status'];

  @Optional(identifier, 'Only the agent that last started with this session id.')
  session_id?: string;

  @Optional(flag, "Add the counts of each agent's inbox.")
  counts: Default<boolean> = false;

  @Optional(flag, 'Only agents that are active or idle.')
  live: Default<boolean> = false;

  @Optional(
    integer(1, LIMITS.pageSize),
    `Most agents to return, 1 to ${LIMITS.pageSize}, in the order of their names.`,
  )
  limit?: number;

  @Optional(agentName, 'Only agents whose name comes later: the next page.')
  after_name?: string;
}

export class AgentInput extends ProjectInput {
  @Needed(agentName, "The agent's name.")
  name!: string;
}
