import * as views from './views/task-views.js';
import type { RouteCommand } from './route-command.js';

export const TASK_COMMANDS: RouteCommand[] = [
  {
    name: 'create',
    operation: 'create_task',
    summary: 'put up work for an agent, a role or anyone, with the paths that it will change',
    positional: ['body_md'],
    examples: [
      'agent-mail task create --subject "Rotate tokens" --paths src/auth/ --paths README.md "See the plan."',
      'agent-mail task create --subject "Review it" --role reviewer --after 1',
    ],
    view: views.createdView,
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
    examples: [
      'agent-mail task finish 3 "Tokens rotate now." --branch tokens',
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
