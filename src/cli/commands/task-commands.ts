import { updatedText } from '../../wording/task-texts.js';
import { readPlan } from '../tasks/plan-file.js';
import type { RouteCommand } from './route-command.js';
import * as views from './views/task-views.js';

export const TASK_COMMANDS: RouteCommand[] = [
  {
    name: 'create',
    operation: 'create_task',
    summary: 'put up work for an agent, a role or anyone, with the paths that it will change',
    positional: ['body_md'],
    examples: [
      'agent-mail task create --subject "Rotate tokens" --paths src/auth/ --paths README.md "See the plan."',
      'agent-mail task create --subject "Review it" --role reviewer --reviews 1',
    ],
    view: views.createdView,
  },
  {
    name: 'plan',
    operation: 'plan_tasks',
    summary: 'create all the tasks of a file, or none',
    omit: ['tasks'],
    argument: [
      '<file>',
      'A list of tasks in JSON or YAML, each with the fields of create and a key; - is stdin.',
    ],
    more: async (_typed, file) => ({ tasks: await readPlan(file) }),
    examples: ['agent-mail task plan plan.yaml'],
    view: views.plannedView,
  },
  {
    name: 'update',
    operation: 'update_task',
    summary: 'change an open task; an empty value takes a field away',
    positional: ['task_id', 'body_md'],
    examples: [
      'agent-mail task update 3 --importance high --after 1,2',
      'agent-mail task update 3 --to ""',
    ],
    view: updatedText,
  },
  {
    name: 'claim',
    operation: 'claim_task',
    summary: 'take the next ready task, or a given one, and its files; exits 1 if none is ready',
    positional: ['task_id'],
    examples: ['agent-mail task claim --wait', 'agent-mail task claim 3'],
    view: views.claimView,
    fails: ({ task }) => task === null,
  },
  {
    name: 'finish',
    operation: 'finish_task',
    summary: 'finish or give back your task, or cancel or reopen one that you created',
    positional: ['task_id', 'body_md'],
    omit: ['uncommitted'],
    examples: [
      'agent-mail task finish 3 "Tokens rotate now."',
      'agent-mail task finish 4 --verdict request_changes "It leaks a handle."',
      'agent-mail task finish 3 --state open',
    ],
    view: views.finishView,
  },
  {
    name: 'list',
    operation: 'list_tasks',
    summary: 'list the tasks, or wait until some have finished',
    examples: ['agent-mail task list --state open', 'agent-mail task list --ids 1,2,3 --wait'],
    view: views.tasksView,
  },
];
