// Who gets a task. It goes to the first claim, by an agent that it admits, that comes when it waits for no task
// and it is that claim's turn for its paths. A claim takes the first such task in the order of `placeOf`,
// but a shared task whose paths others are in gives way to one of its rank that has its paths to itself.
import type { AgentRecord } from '../agents/agents.entities.js';
import { isSameName, nameKey } from '../common/text.js';
import { conflictsOf, type FoundConflict } from '../files/conflicts/conflicts.rules.js';
import { ifAffordable } from '../files/patterns/work-budget.js';
import type { Surroundings } from '../files/waiting/surroundings.js';
import { NEWCOMER, type WaitingRequest } from '../files/waiting/who-gets-paths.rules.js';
import { IMPORTANCES, rankOf } from '../protocol/importance.js';
import type { Task } from './tasks.answers.js';
import type { TaskRecord } from './tasks.entities.js';
import type { Queueing } from './tasks.events.js';
import { patternsOf } from './tasks.rules.js';

/** For this long, a task is not handed to the agent that gave it back, unless that names it. */
export const GIVEN_UP_MINUTES = 10;

const [PER_RANK, MOST_SETBACKS] = [2 ** 46, 8];

export type Claimer = Pick<AgentRecord, 'name' | 'roles'>;

type Audience = Partial<Pick<TaskRecord, 'to' | 'role' | 'kept_for'>>;

/** An open task that waits for no other. Its paths may not be free. */
export type ClaimableTask = Pick<
  TaskRecord,
  | 'id'
  | 'subject'
  | 'to'
  | 'role'
  | 'kept_for'
  | 'paths'
  | 'files'
  | 'exclusive'
  | 'place'
  | 'updated_at'
> & {
  /** Who did the work that it reviews. */
  author: string | null;
  /** The agents that get it only by naming it. */
  passed_over: string[];
};

/** A task that keeps coming back goes last. Otherwise the most important goes first, then one for a name or a role, then the oldest. */
export function placeOf(id: number, turn: Queueing): number {
  const returns = Math.max(0, Math.min(turn.setbacks, MOST_SETBACKS) - 1);
  const level = returns * IMPORTANCES.length + IMPORTANCES.length - 1 - rankOf(turn.importance);
  return (2 * level + Number(audienceOf(turn) === EVERY_AGENT)) * PER_RANK + id;
}

export const hasSameRank = (a: ClaimableTask, b: ClaimableTask): boolean =>
  a.place - a.id === b.place - b.id;

/** The turn of a task that is open again. */
export function requeued(
  task: Queueing & Pick<Task, 'state'>,
  given: Partial<Queueing> = {},
): Queueing {
  const { importance, to, role, state } = task;
  const isSetback = state === 'claimed' || state === 'failed';
  const setbacks =
    state === 'done' ? 0 : Math.min(task.setbacks + Number(isSetback), MOST_SETBACKS);
  return { importance, to, role, kept_for: null, given_up_by: null, setbacks, ...given };
}

export const EVERY_AGENT = '';

export const addresseeOf = ({ kept_for, to }: Audience): string | null => kept_for ?? to ?? null;

export function audienceOf(task: Audience): string {
  const name = addresseeOf(task);
  if (name) return `to ${nameKey(name)}`;
  return task.role ? `role ${nameKey(task.role)}` : EVERY_AGENT;
}

/** The audiences that name this agent. */
export const audiencesOf = ({ name, roles }: Claimer): string[] => [
  audienceOf({ to: name }),
  ...new Set(roles?.map((role) => audienceOf({ role }))),
];

const hasRole = ({ roles }: Pick<Claimer, 'roles'>, role: string): boolean =>
  roles?.some((own) => isSameName(own, role)) ?? false;

export function admits(
  task: Audience & Partial<Pick<ClaimableTask, 'author'>>,
  agent: Claimer,
): boolean {
  const { to, role, kept_for, author } = task;
  if (kept_for) return kept_for === agent.name;
  return (
    (to ?? agent.name) === agent.name && (!role || hasRole(agent, role)) && author !== agent.name
  );
}

/** Whether a claim that names no task may get this one. */
export const isHandedTo = (
  task: Audience & Pick<ClaimableTask, 'author' | 'passed_over'>,
  agent: Claimer,
): boolean => admits(task, agent) && !task.passed_over.includes(agent.name);

export const pathsWanted = (
  task: Pick<ClaimableTask, 'paths' | 'files' | 'exclusive'>,
  agent_name: string,
): Omit<WaitingRequest, 'id'> => ({
  agent_name,
  patterns: patternsOf(task),
  exclusive: task.exclusive,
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
  task: ClaimableTask,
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

/** Whether other agents have reserved any of its paths, though only as shared. */
export async function isCrowded(
  task: ClaimableTask,
  { name }: Claim,
  { live }: Surroundings,
): Promise<boolean> {
  const request = { ...pathsWanted(task, name ?? ''), exclusive: true };
  return !task.exclusive && (await ifAffordable(() => conflictsOf(request, live)))?.length !== 0;
}
