import { entry } from '../../common/collections.js';
import { commonPath } from './overlap.js';
import { parsePattern, type Pattern } from './pattern.js';
import { PathError } from './spelling.js';
import { WorkBudget } from './work-budget.js';

/** A file that git has named. Undefined if no reservation could cover it. */
export function filePattern(path: string, budget: WorkBudget): Pattern | undefined {
  try {
    return parsePattern(`./${path}`, { literal: true, budget });
  } catch (error) {
    if (error instanceof PathError) return undefined;
    throw error;
  }
}

/** Gives a test of whether any of the patterns covers a file. */
export function coveredBy(patterns: Pattern[]): (path: string) => boolean {
  const [budget, known] = [new WorkBudget(), new Map<string, boolean>()];
  const covers = (file: Pattern | undefined): boolean =>
    !!file && patterns.some((pattern) => commonPath(pattern, file, budget) !== undefined);
  return (path) => entry(known, path, () => covers(filePattern(path, budget)));
}
