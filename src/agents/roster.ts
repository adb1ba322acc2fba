import { nearNames } from '../common/near-names.js';
import { quote } from '../common/text.js';
import type { Warning } from '../core/shapes.js';
import { fieldProblem, type Problem } from '../protocol/problem.js';
import type { Queryable } from '../store/sql.js';
import type { Transaction } from '../store/transaction.js';
import type { AgentRecord } from './agents.entities.js';
import type { AgentEvent } from './agents.events.js';
import { agentNamed, ROSTER } from './agents.lookups.js';
import { findEnded, findSpelling, listRoster, type Roster } from './agents.queries.js';

export function unknownAgent(field: string, name: string, roster: Roster): Problem {
  const suggestions = nearNames(
    name,
    roster.map((agent) => agent.name),
  );
  return fieldProblem(
    'unknown_agent',
    field,
    `No agent named ${quote(name)} has started in this project.`,
    { action: 'start_agent', suggestions },
  );
}

export async function requireAgent(
  tx: Transaction,
  name: string,
  field = 'agent_name',
  caller?: string,
): Promise<AgentRecord> {
  const agent = await tx.find(agentNamed(name));
  if (agent) return agent;
  const others = (await tx.find(ROSTER)).filter((other) => other.name !== caller);
  throw unknownAgent(field, name, others);
}

export async function retiredAmong(tx: Transaction, names: string[]): Promise<string[]> {
  const agents = await tx.findAll(names.map(agentNamed));
  return names.filter((_name, index) => agents[index]?.state === 'retired');
}

/** An ended, expected or retired agent that writes becomes active. */
export function activation({ name, state }: AgentRecord): AgentEvent[] {
  return state === 'started'
    ? []
    : [{ type: 'agent.activated', agent_name: name, data: { agent_name: name } }];
}

/** Begins a write as this agent, and returns its name as first spelled. */
export async function actAs(tx: Transaction, name: string, field = 'agent_name'): Promise<string> {
  const agent = await requireAgent(tx, name, field);
  tx.record(activation(agent));
  return agent.name;
}

/** For a read: an agent's name as first spelled, or 404. */
export async function spellingOf(
  db: Queryable,
  projectId: number,
  name: string,
  field = 'agent_name',
): Promise<string> {
  const spelling = await findSpelling(db, projectId, name);
  if (spelling === undefined) throw unknownAgent(field, name, await listRoster(db, projectId));
  return spelling;
}

/** As `spellingOf`, for a filter that may be absent. */
export async function spellingOfFilter(
  db: Queryable,
  projectId: number,
  name: string | undefined,
  field: string,
): Promise<string | undefined> {
  return name === undefined ? undefined : spellingOf(db, projectId, name, field);
}

/** For a wait that only these agents could end. `what` is what they would have to do. */
export async function endedWarning(
  db: Queryable,
  projectId: number,
  names: string[],
  what: string,
): Promise<Warning | undefined> {
  const [name] = await findEnded(db, projectId, names);
  if (!name) return undefined;
  return {
    code: 'recipient_ended',
    detail: `${name} has ended its session, so it will not ${what} unless it comes back.`,
  };
}
