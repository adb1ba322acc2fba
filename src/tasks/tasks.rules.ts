import type { AgentRecord } from '../agents/agents.entities.js';
import { excerpt, inlineCode, isSameName, nameKey } from '../common/text.js';
import { storedPattern, type Pattern } from '../files/patterns/pattern.js';
import { boundedList } from '../mail/notices.rules.js';
import { IMPORTANCES, rankOf } from '../protocol/importance.js';
import { FINISHED_STATES, type Task, type TaskState } from './tasks.answers.js';
import type { TaskRecord } from './tasks.entities.js';

export type StoredTask = Task & Pick<TaskRecord, 'files' | 'is_blocked'>;
export type TaskTitle = Pick<Task, 'id' | 'subject' | 'created_by'>;
export type Claimer = Pick<AgentRecord, 'name' | 'roles'>;

export const shown = ({ files, is_blocked, ...task }: StoredTask): Task => task;

export const isFinished = (state: TaskState): boolean =>
  (FINISHED_STATES as readonly string[]).includes(state);

/** What comes after it cannot start, unless it is reopened. */
export const isLost = ({ state }: Pick<Task, 'state'>): boolean =>
  isFinished(state) && state !== 'done';

export const patternsOf = ({ paths, files }: Pick<TaskRecord, 'paths' | 'files'>): Pattern[] =>
  paths.map((path) => storedPattern(path, files.includes(path)));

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

/** Such as "is claimed by api". */
export function standingOf({ state, agent_name }: Pick<Task, 'state' | 'agent_name'>): string {
  if (state === 'claimed') return `is claimed by ${agent_name}`;
  return state === 'failed' ? 'has failed' : `is ${state}`;
}

export const taskList = (tasks: Omit<TaskTitle, 'created_by'>[]): string =>
  boundedList(tasks.map(({ id, subject }) => `Task ${id}: ${inlineCode(excerpt(subject, 200))}`));
