import type { Agent } from '../agents/agents.answers.js';

const ACTIVITY_WORDS = {
  working: 'working',
  needs_person: 'needs a person',
  at_prompt: 'at prompt',
  wakeable: 'wakeable',
};

interface State {
  status: string;
  activity?: keyof typeof ACTIVITY_WORDS;
}

/** An agent's status, and what it is doing if its session says so. */
export const stateOfAgent = ({ status, activity }: State): string =>
  activity ? `${status}, ${ACTIVITY_WORDS[activity]}` : status;

/** The task that it claimed last, or else what it has said of its work. Empty if there is neither. */
export function doingOf({
  tasks = [],
  task_description,
}: Pick<Agent, 'tasks' | 'task_description'>): string {
  const [first, ...others] = tasks;
  if (!first) return task_description ?? '';
  return `Task ${first.task_id}${others.length > 0 ? ` and ${others.length} more` : ''}: ${first.subject}`;
}
