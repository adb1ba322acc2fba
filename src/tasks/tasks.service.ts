import { Injectable } from '@nestjs/common';
import { ENDINGS_TOPIC } from '../agents/agents.events.js';
import { agentNamed, ROSTER } from '../agents/agents.lookups.js';
import { spelled } from '../agents/agents.queries.js';
import { actAs, spellingOfFilter } from '../agents/roster.js';
import { unique } from '../common/collections.js';
import { nearNames } from '../common/near-names.js';
import { isSameName, quote } from '../common/text.js';
import { Operation } from '../core/operation.js';
import { withWarnings, type Warning } from '../core/shapes.js';
import { readPaths } from '../files/patterns/path-reader.js';
import { bytesOf, type Pattern } from '../files/patterns/pattern.js';
import { requireAffordable } from '../files/reserving/intricacy.rules.js';
import { address, spellThread, threadNeeds } from '../mail/sending.js';
import { didYouMean } from '../protocol/next-step.js';
import { invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Waits } from '../store/waits.js';
import { Writer } from '../store/writer.js';
import { TaskAnswer, TasksAnswer, type Task } from './tasks.answers.js';
import { TaskRecord } from './tasks.entities.js';
import { TASKS_TOPIC, type TaskCreated } from './tasks.events.js';
import { CreateTaskInput, TasksInput } from './tasks.inputs.js';
import { tasksProjection } from './tasks.projection.js';
import { countTasks, findStuck, listTasks, requireStates } from './tasks.queries.js';
import { isFinished, isLost, stuckWarning } from './tasks.rules.js';
import { admits } from './who-gets-a-task.rules.js';

async function unfilledRole(tx: Transaction, { to, role }: Task): Promise<Warning[]> {
  if (role === null) return [];
  const running = (await tx.find(ROSTER)).filter(({ state }) => state === 'started');
  if (running.some((agent) => admits({ to, role }, agent))) return [];
  const others = unique(running.flatMap(({ roles }) => roles ?? [])).filter(
    (each) => !isSameName(each, role),
  );
  const near = didYouMean(nearNames(role, others));
  const detail = `No running agent ${to ? `named ${to} ` : ''}has the role ${quote(role)}; the task is kept until one does. ${near}`;
  return [{ code: 'role_not_started', detail: detail.trim() }];
}

async function create(
  tx: Transaction,
  input: CreateTaskInput,
  patterns: Pattern[],
): Promise<TaskAnswer> {
  const { subject, body_md, importance, role = null } = input;
  const created_by = await actAs(tx, input.agent_name);
  const after = unique(input.after ?? []);
  const earlier = await requireStates(tx.reading(tasksProjection), tx.projectId, after, 'after');
  const { to, warnings } = await address(
    tx,
    created_by,
    { to: input.to ? [input.to] : [], cc: [] },
    { what: 'task' },
  );
  const id = tx.nextId(TaskRecord);
  const thread_id = (await spellThread(tx, input.thread_id)) ?? `task-${id}`;
  const paths = patterns.map(({ path }) => path);
  const files = patterns.filter(({ is_file }) => is_file).map(({ path }) => path);
  const given = {
    id,
    subject,
    body_md,
    importance,
    created_by,
    to: to[0] ?? null,
    role,
    paths,
    after,
    thread_id,
  };
  const event: TaskCreated = {
    type: 'task.created',
    agent_name: created_by,
    data: { ...given, files },
  };
  tx.record([event]);
  const task: Task = {
    ...given,
    state: 'open',
    agent_name: null,
    created_at: tx.now,
    updated_at: tx.now,
  };
  return withWarnings({ task }, [
    ...warnings,
    ...(await unfilledRole(tx, task)),
    ...earlier
      .filter(isLost)
      .slice(0, 1)
      .map((lost) => stuckWarning({ ...lost, to: null })),
  ]);
}

@Injectable()
export class TasksService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
    private readonly waits: Waits,
  ) {}

  @Operation({
    name: 'create_task',
    route: 'POST /api/tasks/create',
    description:
      'Put up a piece of work for one agent, a role or anyone to claim. Give its paths, so that no two workers get work that collides. You are mailed when it ends.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: CreateTaskInput,
    answer: TaskAnswer,
  })
  async createTask(input: CreateTaskInput, call: ProjectCall): Promise<TaskAnswer> {
    const patterns = await readPaths(input.paths ?? [], call, { files: input.files });
    // No claim of it could ever succeed otherwise.
    requireAffordable(input.agent_name, patterns, []);
    const needs = [
      ...(input.to ? [agentNamed(input.to)] : []),
      ...(input.role ? [ROSTER] : []),
      ...threadNeeds(input.thread_id),
    ];
    return this.writer.write(call, (tx) => create(tx, input, patterns), {
      needs,
      bytes: bytesOf(patterns),
    });
  }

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
      const answer = counts ? { ...page, counts } : page;
      return {
        answer,
        hopeless: stuck && stuckWarning(stuck),
        satisfied: states.every((each) => isFinished(each.state)),
      };
    });
  }
}
