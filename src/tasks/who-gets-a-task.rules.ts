// Who gets a task. It goes to the first claim, by an agent that it admits, that comes when its `after` are
// done and it is that claim's turn for its paths. A claim takes the first such task in the order of `placeOf`.
import type { AgentRecord } from '../agents/agents.entities.js';
import { isSameName, nameKey } from '../common/text.js';
import { conflictsOf, type FoundConflict } from '../files/conflicts/conflicts.rules.js';
import { ifAffordable } from '../files/patterns/work-budget.js';
import type { Surroundings } from '../files/waiting/surroundings.js';
import { NEWCOMER, type WaitingRequest } from '../files/waiting/who-gets-paths.rules.js';
import { IMPORTANCES, rankOf } from '../protocol/importance.js';
import type { Task } from './tasks.answers.js';
import type { TaskRecord } from './tasks.entities.js';
import { patternsOf } from './tasks.rules.js';

export type Claimer = Pick<AgentRecord, 'name' | 'roles'>;

/** An open task whose `after` are done. Its paths may not be free. */
export type Candidate = Pick<TaskRecord, 'id' | 'to' | 'role' | 'paths' | 'files' | 'updated_at'>;

/** The most important goes first, then the oldest. */
export const placeOf = ({ id, importance }: Pick<Task, 'id' | 'importance'>): number =>
  (IMPORTANCES.length - 1 - rankOf(importance)) * 2 ** 50 + id;

export const EVERY_AGENT = '';

export function audienceOf({ to, role }: Partial<Pick<Task, 'to' | 'role'>>): string {
  if (to) return `to ${nameKey(to)}`;
  return role ? `role ${nameKey(role)}` : EVERY_AGENT;
}

/** The audiences that name this agent. */
export const audiencesOf = ({ name, roles }: Claimer): string[] => [
  audienceOf({ to: name }),
  ...new Set(roles?.map((role) => audienceOf({ role }))),
];

export const hasRole = ({ roles }: Pick<Claimer, 'roles'>, role: string): boolean =>
  roles?.some((own) => isSameName(own, role)) ?? false;

export const admits = ({ to, role }: Pick<Task, 'to' | 'role'>, agent: Claimer): boolean =>
  (to ?? agent.name) === agent.name && (role === null || hasRole(agent, role));

export const pathsWanted = (
  task: Pick<Candidate, 'paths' | 'files'>,
  agent_name: string,
): Omit<WaitingRequest, 'id'> => ({
  agent_name,
  patterns: patternsOf(task),
  exclusive: true,
});

export interface Readiness {
  isReady: boolean;
  /** None if it only waits for its turn. Absent if its paths are too intricate to compare. */
  conflicts?: FoundConflict[];
}

/** A claim's place in line counts only for the task that it stands there for. */
export interface Claim {
  name?: string;
  place?: { id: number; task_id?: number | null };
}

/** For an agent that it admits. */
export async function readinessOf(
  task: Candidate,
  { name, place }: Claim,
  { live, line }: Surroundings,
): Promise<Readiness> {
  const request = {
    ...pathsWanted(task, name ?? ''),
    id: place?.task_id === task.id ? place.id : NEWCOMER,
  };
  const conflicts = await ifAffordable(() => conflictsOf(request, live));
  return {
    isReady: conflicts !== undefined && (await line.isTurnOf(request, conflicts)),
    conflicts,
  };
}
