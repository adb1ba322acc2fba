import { groupBy, unique } from '../../common/collections.js';
import { nearNames } from '../../common/near-names.js';
import { nameKey, normalise, quote } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import { didYouMean } from '../../protocol/next-step.js';
import { invalidField } from '../../protocol/problem.js';
import type { Task } from '../tasks.answers.js';
import type { PlannedTask } from '../tasks.inputs.js';
import { earlierOf } from '../tasks.rules.js';

const NAMED_IN_CYCLE = 20;

export type Links = Pick<Task, 'id' | 'after' | 'reviews'>;

/** How a plan's errors name one of its tasks. */
export const labelOf = ({ key }: PlannedTask, index: number): string =>
  key === undefined ? `entry ${index + 1}` : quote(key);

/** A key wins over an id that is written alike. */
export type Reference = { index: number } | { id: number };

export function referencesIn(tasks: PlannedTask[]): { after: Reference[]; reviews?: Reference }[] {
  const indexes = new Map<string, number>();
  for (const [index, { key }] of tasks.entries()) {
    if (key === undefined) continue;
    if (indexes.has(nameKey(key)))
      throw invalidField(
        'tasks',
        `Two tasks have the key ${quote(key)}.`,
        'Give each task a key of its own.',
      );
    indexes.set(nameKey(key), index);
  }
  return tasks.map((task, at) => {
    const read = (given: string | number): Reference => {
      const [text, index] = [String(given), indexes.get(nameKey(String(given)))];
      if (index !== undefined) return { index };
      const id = Number(/^#?([1-9]\d{0,14})$/.exec(normalise(text, 'NFKC'))?.[1]);
      if (id) return { id };
      const near = didYouMean(
        nearNames(
          text,
          tasks.flatMap(({ key }) => key ?? []),
        ),
      );
      throw invalidField(
        'tasks',
        `The task ${labelOf(task, at)} names ${quote(text)}, which is no key of this plan.`,
        `${near}Give a key, or the id of a task that exists. Nothing was created.`,
      );
    };
    return {
      after: (task.after ?? []).map(read),
      reviews: task.reviews === undefined ? undefined : read(task.reviews),
    };
  });
}

/**
 * Sorts the tasks so that each follows those that it waits for, by the rule in `blocking.queries.ts`. Throws for
 * a cycle, and names it.
 */
export function inOrder<T extends Links>(
  tasks: T[],
  field: string,
  nameOf: (task: T) => string,
): T[] {
  const left = new Map(tasks.map((task) => [task.id, task]));
  const reviewsOf = groupBy(tasks, ({ reviews }) => reviews);
  const holding = (task: T): T[] =>
    task.reviews
      ? []
      : task.after
          .flatMap((id) => reviewsOf.get(id) ?? [])
          .filter(({ after }) => !after.includes(task.id));
  const awaited = (task: T): number[] =>
    unique([...earlierOf(task), ...holding(task).map(({ id }) => id)]).filter((id) => left.has(id));
  const counts = new Map(tasks.map((task) => [task, awaited(task).length]));
  const later = groupBy(
    tasks.flatMap((task) => awaited(task).map((id) => ({ id, task }))),
    ({ id }) => id,
  );
  const ordered = tasks.filter((task) => counts.get(task) === 0);
  for (const { id } of ordered) {
    left.delete(id);
    for (const { task } of later.get(id) ?? [])
      if (counts.set(task, counts.get(task)! - 1).get(task) === 0) ordered.push(task);
  }
  if (left.size === 0) return ordered;

  const path = new Set<T>();
  let next = [...left.values()][0]!;
  for (; !path.has(next); next = left.get(awaited(next)[0]!)!) path.add(next);
  const around = [...path].slice([...path].indexOf(next));
  const hasHold = around.some((task) => !earlierOf(task).includes(awaited(task)[0]!));
  const cycle = around.map(nameOf);
  const names = [
    ...cycle.slice(0, NAMED_IN_CYCLE),
    ...(cycle.length > NAMED_IN_CYCLE ? ['…'] : []),
    cycle[0],
  ];
  throw invalidField(
    field,
    `These tasks would wait for each other in a cycle: ${names.join(' after ')}.`,
    `${hasHold ? "What comes after reviewed work waits for its review, unless it is in that review's after. Put it there, or take" : 'Take'} one of these links out. Nothing was changed.`,
  );
}

/** A plan holds the project's lock for as long as all its tasks take. */
export function requireFewPaths(tasks: PlannedTask[]): void {
  const count = tasks.reduce(
    (sum, { paths = [], after = [] }) => sum + paths.length + after.length,
    0,
  );
  if (count > LIMITS.linksPerPlan)
    throw invalidField(
      'tasks',
      `The plan has ${count} entries in paths and after; the limit is ${LIMITS.linksPerPlan}.`,
      'Give folders in place of single files, or make several plans.',
    );
}
