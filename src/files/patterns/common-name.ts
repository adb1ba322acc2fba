import { LRUCache } from 'lru-cache';
import { agree } from './anchors.js';
import type { Characters, Segment } from './segment.js';
import type { WorkBudget } from './work-budget.js';

/** Readable ones first. The dot is last: a name of one or two dots is no name. */
const ASCII = [...'xabcdefghijklmnopqrstuvwyz0123456789_-+=@#$%&~^!,;:()[]{}<>|*?"\'` \\'];
const MOST_DOTS = 2;

const isUsable = (point: number): boolean =>
  point > 0 && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);

function commonCharacter(a: Characters, b: Characters, budget: WorkBudget): string | undefined {
  const inBoth = (character: string): boolean => {
    budget.spendOnStep();
    budget.spend(a.bounds.length + b.bounds.length);
    return a.has(character) && b.has(character);
  };
  const only = a.only ?? b.only;
  if (only !== undefined) return inBoth(only) ? only : undefined;
  const atBounds = (): string[] =>
    [...a.bounds, ...b.bounds]
      .filter(isUsable)
      .map((point) => String.fromCodePoint(point))
      .filter((character) => !'./'.includes(character));
  return ASCII.find(inBoth) ?? [...atBounds(), '.'].find(inBoth);
}

interface Progress {
  a: number;
  b: number;
  name: string;
  /** How many dots the name is so far; past MOST_DOTS once it is a real name. */
  dots: number;
}

/** Walks both automata in step, breadth first, so the name found is a shortest one. */
function search(first: Segment, second: Segment, budget: WorkBudget): string | undefined {
  budget.spendOnText(first.text.length + second.text.length);
  const [left, right] = [first.automaton(), second.automaton()];
  const seen = new Set<number>();
  const queue: Progress[] = [{ a: 0, b: 0, name: '', dots: 0 }];
  for (const { a, b, name, dots } of queue) {
    if (a === left.accepting && b === right.accepting && dots > MOST_DOTS) return name;
    for (const stepA of left.steps[a]!) {
      for (const stepB of right.steps[b]!) {
        const character = commonCharacter(stepA.on, stepB.on, budget);
        if (character === undefined) continue;
        const nextDots = character === '.' && dots <= MOST_DOTS ? dots + 1 : MOST_DOTS + 1;
        const state = (stepA.to * right.steps.length + stepB.to) * (MOST_DOTS + 2) + nextDots;
        if (!seen.has(state))
          queue.push({ a: stepA.to, b: stepB.to, name: name + character, dots: nextDots });
        seen.add(state);
      }
    }
  }
  return undefined;
}

const searched = new LRUCache<string, { name?: string }>({
  maxSize: 500_000,
  sizeCalculation: (_found, key) => key.length + 32,
});

/** For two names with wildcards. A call's globs mostly share a few, such as `*.ts`. */
function searchOnce(a: Segment, b: Segment, budget: WorkBudget): string | undefined {
  const key = `${a.name}/${b.name}`;
  budget.spend(key.length);
  let found = searched.get(key);
  if (!found) searched.set(key, (found = { name: search(a, b, budget) }));
  return found.name;
}

/** A name that both segments match, if there is one. */
export function commonName(a: Segment, b: Segment, budget: WorkBudget): string | undefined {
  if (a.plain !== undefined && b.plain !== undefined)
    return a.plain === b.plain ? a.text : undefined;
  if (!agree(a.head, b.head) || !(a.tail.endsWith(b.tail) || b.tail.endsWith(a.tail)))
    return undefined;
  const [named, other] = a.plain === undefined ? [b, a] : [a, b];
  if (named.plain === undefined) return searchOnce(named, other, budget);
  // With one star, its head and tail have decided, unless they would have to overlap.
  if (other.hasOneStar)
    return named.plain.length >= other.head.length + other.tail.length ? named.text : undefined;
  if (named.text.includes('[')) return search(named, other, budget);
  budget.spend(named.text.length * other.text.length);
  return other.matches(named.text) ? named.text : undefined;
}
