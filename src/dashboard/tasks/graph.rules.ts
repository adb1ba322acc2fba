import { entry, partition, unique } from '../../common/collections.js';
import type { ListedTask } from '../../tasks/tasks.answers.js';

// Lays tasks out in rows, with a line from each to those that come after it.

/** More would leave a narrow screen no room for the words. A row names its links in any case. */
const MOST_LANES = 6;

export const earlierThan = ({ after, reviews }: ListedTask): number[] =>
  unique([...(reviews ? [reviews] : []), ...after]);

export const isUnfinished = ({ state }: ListedTask): boolean =>
  state === 'open' || state === 'claimed' || state === 'failed';

/** The sets of tasks that are linked: first those with work left, the oldest first, and then the others, the newest first. Each is in the order of its work. */
export function plansOf(tasks: ListedTask[]): ListedTask[][] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const earlier = (task: ListedTask): ListedTask[] =>
    earlierThan(task).flatMap((id) => byId.get(id) ?? []);
  const oldestFirst = tasks.toSorted((a, b) => a.id - b.id);
  const later = new Map<ListedTask, ListedTask[]>();
  for (const task of oldestFirst)
    for (const each of earlier(task)) entry(later, each, () => []).push(task);
  const [seen, placed] = [new Set<ListedTask>(), new Set<ListedTask>()];
  const plans = oldestFirst.flatMap((first) => {
    if (seen.has(first)) return [];
    const linked = new Set([first]);
    for (const task of linked)
      for (const each of [...earlier(task), ...(later.get(task) ?? [])]) linked.add(each);
    const plan: ListedTask[] = [];
    // Depth first, so that a line is short, and with reviews before what they hold back.
    const place = (task: ListedTask): void => {
      if (placed.has(task) || earlier(task).some((each) => !placed.has(each))) return;
      placed.add(task);
      plan.push(task);
      partition(later.get(task) ?? [], ({ reviews }) => reviews === task.id)
        .flat()
        .forEach(place);
    };
    for (const task of [...linked].sort((a, b) => a.id - b.id)) {
      seen.add(task);
      place(task);
    }
    return [plan];
  });
  const [going, over] = partition(plans, (plan) => plan.some(isUnfinished));
  return [...going, ...over.reverse()];
}

export interface Rails {
  /** The lane of the task's own dot. */
  own: number;
  /** The lanes that have a line at the row's top, and at its bottom. */
  above: number[];
  below: number[];
  /** The lanes whose lines lead to its dot. */
  from: number[];
}

/** For one plan, or some of it. A task keeps its lane until the last that comes after it. */
export function railsOf(tasks: ListedTask[]): Rails[] {
  const lastRow = new Map(
    tasks.flatMap((task, row) => earlierThan(task).map((id) => [id, row] as const)),
  );
  const lanes: (number | undefined)[] = [];
  const taken = (): number[] => lanes.flatMap((id, lane) => (id === undefined ? [] : lane));
  return tasks.map((task, row) => {
    const above = taken();
    const from = above.filter((lane) => earlierThan(task).includes(lanes[lane]!));
    for (const lane of from) if (lastRow.get(lanes[lane]!) === row) lanes[lane] = undefined;
    let own = from.find((lane) => lanes[lane] === undefined) ?? 0;
    while (lanes[own] !== undefined) own++;
    // The last lane is only for dots.
    if (own < MOST_LANES - 1 && (lastRow.get(task.id) ?? 0) > row) lanes[own] = task.id;
    return { own, above, from, below: taken() };
  });
}
