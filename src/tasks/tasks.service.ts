import { Injectable } from '@nestjs/common';
import { ENDINGS_TOPIC } from '../agents/agents.events.js';
import { spelled } from '../agents/agents.queries.js';
import { spellingOfFilter } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import { invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { Waits } from '../store/waits.js';
import { taskWithPast } from './outcomes/outcomes.queries.js';
import { TasksAnswer, WholeTaskAnswer } from './tasks.answers.js';
import { TASKS_TOPIC } from './tasks.events.js';
import { TaskInput, TasksInput } from './tasks.inputs.js';
import { countTasks, listTasks, requireStates, unknownTask } from './tasks.queries.js';
import { isFinished, stuckWarning } from './tasks.rules.js';
import { findStuck } from './waiting/chains.queries.js';
import { withWaits } from './waiting/waits-for.js';

@Injectable()
export class TasksService {
  constructor(
    private readonly database: Database,
    private readonly waits: Waits,
  ) {}

  @Operation({
    name: 'list_tasks',
    route: 'GET /api/tasks',
    description:
      'List tasks, oldest first, and who has each. With ids and wait, it returns once all of those have finished.',
    access: 'read',
    tool: true,
    input: TasksInput,
    answer: TasksAnswer,
  })
  listTasks(input: TasksInput, call: ProjectCall): Promise<TasksAnswer> {
    const { state, agent_name, ids, wait, after_id: afterId, before_id: beforeId, limit } = input;
    if (wait && !ids)
      throw invalidField(
        'wait',
        'wait needs ids: the tasks to wait for.',
        'To wait for work, claim a task with wait.',
      );
    const { database } = this;
    const projectId = call.project.id;
    const agentName = agent_name && spelled(projectId, agent_name);
    const filter = { state, agentName, ids, afterId, beforeId, limit };
    const interest = {
      topics: [TASKS_TOPIC, ENDINGS_TOPIC],
      concerns: ({ type }: { type: string }) => type !== 'task.created' && type !== 'task.claimed',
    };
    return this.waits.read(call, wait, interest, async () => {
      const asked = requireStates(database, projectId, ids ?? [], 'ids');
      // A wait reads the states first, so that the page shows all that they do.
      const [, stuck] = wait ? await together([asked, findStuck(database, projectId, ids!)]) : [];
      const [states, , page, counts] = await together([
        asked,
        spellingOfFilter(database, projectId, agent_name, 'agent_name'),
        listTasks(database.forPage(input), projectId, {
          ...filter,
          isNewestFirst: input.sort === 'newest',
        }),
        input.counts ? countTasks(database, projectId) : undefined,
      ]);
      const tasks = await withWaits(database.forPage(input), projectId, page.tasks);
      const answer = { ...page, tasks, ...(counts && { counts }) };
      return {
        answer,
        hopeless: stuck && stuckWarning(stuck),
        satisfied: states.every((each) => isFinished(each.state)),
      };
    });
  }

  @Operation({
    name: 'get_task',
    route: 'GET /api/tasks/:id',
    description: 'Get a whole task, with what it builds on and its earlier attempts.',
    access: 'read',
    input: TaskInput,
    answer: WholeTaskAnswer,
  })
  async getTask({ id }: TaskInput, { project }: ProjectCall): Promise<WholeTaskAnswer> {
    const { lookup, key } = taskWithPast(id);
    const [found] = await lookup.load(this.database, [key], project.id);
    if (!found) throw unknownTask('id', id);
    const [task] = await withWaits(this.database, project.id, [found.task]);
    return { task: task!, ...found.past };
  }
}
