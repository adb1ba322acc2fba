import { Injectable } from '@nestjs/common';
import { ROSTER } from '../../agents/agents.lookups.js';
import { actAs } from '../../agents/roster.js';
import { definedOf, unique } from '../../common/collections.js';
import { Operation } from '../../core/operation.js';
import type { Warning } from '../../core/shapes.js';
import { bytesOf, type Pattern } from '../../files/patterns/pattern.js';
import type { NearbyReservation } from '../../files/reservations/nearby.queries.js';
import { removeWaitersFor } from '../../files/waiting/waiters.queries.js';
import { invalidField } from '../../protocol/problem.js';
import type { ProjectCall } from '../../store/call.js';
import type { Wanted } from '../../store/lookups.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { PlanAnswer, TaskAnswer } from '../tasks.answers.js';
import { TaskRecord } from '../tasks.entities.js';
import type { TaskCreated } from '../tasks.events.js';
import { CreateTaskInput, PlanInput, type PlannedTask, UpdateTaskInput } from '../tasks.inputs.js';
import { tasksProjection } from '../tasks.projection.js';
import { headOfTask, listReviews, taskNumbered, unknownTask } from '../tasks.queries.js';
import { earlierOf } from '../tasks.rules.js';
import { labelOf, type Reference, referencesIn, requireFewPaths } from './plan.rules.js';
import {
  answerFor,
  liveNear,
  needsOfFields,
  patternsFor,
  requireEarlier,
  requireNoCycle,
  spellFields,
} from './planning.js';
import {
  type FullTerms,
  newTask,
  pathsOf,
  requireUnreviewed,
  requireUpdatable,
  termsOf,
  updating,
} from './terms.rules.js';

const DEFAULTS = {
  subject: '',
  body_md: '',
  importance: 'normal',
  to: null,
  role: null,
  exclusive: true,
} as const;

interface Draft {
  fields: PlannedTask;
  patterns: Pattern[];
  after: Reference[];
  reviews?: Reference;
}

const withOneTask = ({ tasks, ...rest }: PlanAnswer): TaskAnswer => ({ task: tasks[0]!, ...rest });

async function create(
  tx: Transaction,
  agentName: string,
  drafts: Draft[],
  live: Wanted<NearbyReservation[]>,
): Promise<PlanAnswer> {
  const created_by = await actAs(tx, agentName);
  const ids = drafts.map(() => tx.nextId(TaskRecord));
  const idOf = (reference: Reference, field: string): number => {
    if ('index' in reference) return ids[reference.index]!;
    if (reference.id >= ids[0]!) throw unknownTask(field, reference.id);
    return reference.id;
  };
  const nameOf = (id: number): string =>
    id < ids[0]! ? String(id) : labelOf(drafts[id - ids[0]!]!.fields, id - ids[0]!);
  const [all, warnings] = [[] as FullTerms[], [] as Warning[]];
  for (const [at, { fields, patterns, after, reviews }] of drafts.entries()) {
    const [id, spelled] = [ids[at]!, await spellFields(tx, created_by, fields)];
    const links = {
      after: unique(after.map((each) => idOf(each, 'after'))),
      reviews: reviews ? idOf(reviews, 'reviews') : null,
    };
    all.push(
      termsOf({
        ...DEFAULTS,
        id,
        created_by,
        thread_id: `task-${id}`,
        ...spelled.given,
        ...pathsOf(patterns),
        ...links,
      }),
    );
    warnings.push(...spelled.warnings);
  }
  const ordered = await requireNoCycle(tx, all, 'tasks', nameOf, true);
  const earlier = await requireEarlier(tx, all, nameOf);
  tx.record(
    ordered.map((data): TaskCreated => ({ type: 'task.created', agent_name: created_by, data })),
  );
  const stored = all.map((terms) => newTask(terms, earlier, tx.now));
  return answerFor(tx, stored, earlier, warnings, await tx.find(live));
}

async function update(
  tx: Transaction,
  input: UpdateTaskInput,
  patterns: Pattern[],
): Promise<TaskAnswer> {
  const { task_id, after, reviews, paths } = input;
  const by = await actAs(tx, input.agent_name);
  const task = await tx.find(taskNumbered(task_id));
  if (!task) throw unknownTask('task_id', task_id);
  requireUpdatable(task, by, input);
  const { given, warnings } = await spellFields(tx, by, input);
  const links = definedOf({ after: after && unique(after), reviews });
  const terms = termsOf({ ...task, ...given, ...(paths && pathsOf(patterns)), ...links });
  const [ownReviews] = await together([
    reviews ? listReviews(tx.reading(tasksProjection), tx.projectId, task_id) : [],
    (after ?? reviews) !== undefined &&
      requireNoCycle(tx, [terms], 'after', (id) => `task ${id}`, false),
  ]);
  requireUnreviewed(task, ownReviews);
  const earlier = await requireEarlier(tx, [terms], String);
  tx.record([updating(task, terms, by, input.to !== undefined || input.role !== undefined)]);
  // Claims that stand in line for its old paths take a place anew.
  if (paths !== undefined || input.exclusive !== undefined)
    tx.effect(removeWaitersFor(tx.projectId, task_id));
  return withOneTask(
    await answerFor(tx, [(await tx.find(taskNumbered(task_id)))!], earlier, warnings),
  );
}

@Injectable()
export class PlanningService {
  constructor(private readonly writer: Writer) {}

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
    return withOneTask(await this.createAll(input.agent_name, [input], call));
  }

  @Operation({
    name: 'plan_tasks',
    route: 'POST /api/tasks/plan',
    description:
      'Create several tasks, all or none. Their after and reviews may name each other by key.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: PlanInput,
    answer: PlanAnswer,
  })
  planTasks(input: PlanInput, call: ProjectCall): Promise<PlanAnswer> {
    return this.createAll(input.agent_name, input.tasks, call);
  }

  @Operation({
    name: 'update_task',
    route: 'POST /api/tasks/update',
    description:
      'Change an open task. A field that is left out stays; an empty to, role or reviews is taken away.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: UpdateTaskInput,
    answer: TaskAnswer,
  })
  async updateTask(input: UpdateTaskInput, call: ProjectCall): Promise<TaskAnswer> {
    if (input.files && !input.paths)
      throw invalidField('files', 'It says which of `paths` are files.', 'Give `paths` with it.');
    const patterns = await patternsFor(input, input.agent_name, call);
    const earlier = earlierOf({ after: input.after ?? [], reviews: input.reviews });
    return this.writer.write(call, (tx) => update(tx, input, patterns), {
      needs: [
        taskNumbered(input.task_id),
        ROSTER,
        ...earlier.map(headOfTask),
        ...needsOfFields(input),
      ],
      bytes: bytesOf(patterns),
    });
  }

  private async createAll(
    by: string,
    tasks: PlannedTask[],
    call: ProjectCall,
  ): Promise<PlanAnswer> {
    const drafts: Draft[] = [];
    requireFewPaths(tasks);
    for (const [at, links] of referencesIn(tasks).entries())
      drafts.push({
        fields: tasks[at]!,
        patterns: await patternsFor(tasks[at]!, by, call),
        ...links,
      });
    const patterns = drafts.flatMap((draft) => draft.patterns);
    const live = liveNear(patterns);
    const earlier = drafts.flatMap(({ after, reviews }) => [after, reviews ?? []].flat());
    const needs = [
      live,
      ...tasks.flatMap(needsOfFields),
      ...earlier.flatMap((each) => ('id' in each ? headOfTask(each.id) : [])),
    ];
    return this.writer.write(call, (tx) => create(tx, by, drafts, live), {
      needs,
      bytes: bytesOf(patterns),
    });
  }
}
