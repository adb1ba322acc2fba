import type { Agent } from '../agents/agents.answers.js';
import { groupBy, unique } from '../common/collections.js';
import { cut, excerpt, inlineCode } from '../common/text.js';
import type { Warning } from '../core/shapes.js';
import { type Pattern, storedPattern } from '../files/patterns/pattern.js';
import { boundedList } from '../mail/notices.rules.js';
import { Problem } from '../protocol/problem.js';
import {
  FINISHED_STATES,
  type Outcome,
  type Task,
  type TaskState,
  type Verdict,
  VERDICTS,
} from './tasks.answers.js';
import type { OutcomeRecord, TaskRecord } from './tasks.entities.js';
import type { CodeLocation, Queueing } from './tasks.events.js';

/** What a task's last finish has left. */
export type LastFinish = Pick<Task, 'branch' | 'commit' | 'result' | 'landed_at'> &
  Pick<OutcomeRecord, 'message_id'> & { outcome: Outcome | null };

export type StoredTask = Omit<
  Task,
  'kept_for' | 'message_id' | 'verdict' | 'waits_for' | 'stranded'
> &
  Pick<TaskRecord, 'files' | 'is_blocked' | 'place' | 'state_seq' | keyof Queueing> &
  LastFinish & { author: string | null; passed_over: string[] };

export type TaskTitle = Pick<Task, 'id' | 'subject' | 'created_by'>;

export function shown(stored: StoredTask): Task {
  const { files, is_blocked, place, state_seq, setbacks, given_up_by, author, ...rest } = stored;
  const { passed_over, kept_for, message_id, outcome, ...task } = rest;
  return {
    ...task,
    ...(message_id && { message_id }),
    ...(isVerdict(outcome) && { verdict: outcome }),
    ...(kept_for && task.state === 'open' && { kept_for }),
  };
}

const isVerdict = (outcome: Outcome | null): outcome is Verdict =>
  VERDICTS.some((each) => each === outcome);

/** The tasks that must be done before it. */
export const earlierOf = ({
  after,
  reviews,
}: {
  after: number[];
  reviews?: number | null;
}): number[] => unique([...(reviews ? [reviews] : []), ...after]);

export function taskUnavailable(
  id: number,
  why: string,
  hint = 'Leave task_id out for the next task that is ready.',
): Problem {
  return new Problem('task_unavailable', `Task ${id} ${why}`, { hint });
}

export function requireAsSeen(task: StoredTask, updated_at = task.updated_at): void {
  if (updated_at !== task.updated_at)
    throw taskUnavailable(
      task.id,
      `has changed meanwhile, and ${stateInWords(task)}.`,
      'Look at it again.',
    );
}

export const isFinished = (state: TaskState): boolean =>
  (FINISHED_STATES as readonly string[]).includes(state);

/** What comes after it cannot start, unless it is reopened. */
export const isLost = ({ state }: Pick<Task, 'state'>): boolean =>
  isFinished(state) && state !== 'done';

export const patternsOf = ({ paths, files }: Pick<TaskRecord, 'paths' | 'files'>): Pattern[] =>
  paths.map((path) => storedPattern(path, files.includes(path)));

/** Such as "is claimed by api". */
export function stateInWords({ state, agent_name }: Pick<Task, 'state' | 'agent_name'>): string {
  if (state === 'claimed') return `is claimed by ${agent_name}`;
  return state === 'failed' ? 'has failed' : `is ${state}`;
}

export const taskList = (tasks: Omit<TaskTitle, 'created_by'>[]): string =>
  boundedList(tasks.map(({ id, subject }) => `Task ${id}: ${inlineCode(excerpt(subject, 200))}`));

export type StuckTask = Pick<Task, 'id' | 'state' | 'agent_name' | 'to'>;

export const stuckWarning = (task: StuckTask): Warning =>
  isLost(task)
    ? {
        code: 'task_stranded',
        detail: `Task ${task.id} ${stateInWords(task)}, so what comes after it cannot start until it is reopened and done.`,
      }
    : {
        code: 'recipient_ended',
        detail: `Task ${task.id} is for ${task.to}, which has ended its session.`,
      };

export function withBodyCut<T extends { body_md: string }>(row: T, most: number): T {
  const body_md = cut(row.body_md, most);
  return body_md === row.body_md ? row : { ...row, body_md, body_truncated: true };
}

export function withResultCut<T extends { result: string | null }>(row: T, most: number): T {
  const result = row.result && cut(row.result, most);
  return result === row.result ? row : { ...row, result, result_truncated: true };
}

type Whereabouts = Partial<Record<Exclude<keyof CodeLocation, 'uncommitted'>, string | null>> & {
  uncommitted?: boolean | null;
};

/** As an event has it. A place without code says nothing. */
export function codeLocationOf({
  branch,
  commit,
  uncommitted,
  host,
  checkout,
}: Whereabouts): CodeLocation {
  if (!branch && !commit && !uncommitted) return {};
  const members = Object.entries({ branch, commit, uncommitted, host, checkout });
  return Object.fromEntries(members.filter(([, value]) => value));
}

export function withClaims(agents: Agent[], claimed: Claimed[]): Agent[] {
  const byAgent = groupBy(claimed, ({ agent_name }) => agent_name);
  return agents.map((agent) => {
    const tasks = byAgent
      .get(agent.agent_name)
      ?.map(({ task_id, subject }) => ({ task_id, subject }));
    return tasks ? { ...agent, tasks } : agent;
  });
}

export interface Claimed {
  agent_name: string;
  task_id: number;
  subject: string;
}
