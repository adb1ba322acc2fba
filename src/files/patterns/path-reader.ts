import { quote } from '../../common/text.js';
import { foldersOf } from '../../projects/projects.queries.js';
import { invalidField } from '../../protocol/problem.js';
import { resourceIn } from '../../protocol/resource.js';
import type { ProjectCall } from '../../store/call.js';
import { parsePattern, type Pattern } from './pattern.js';
import { isAbsolute, PathError } from './spelling.js';
import { WorkBudget } from './work-budget.js';

/** Turns a call's paths into patterns, before its project is locked: each once, however it was spelled. */
export async function readPaths(
  paths: string[],
  { project, assumptions }: ProjectCall,
  { field = 'paths', literal = false, files = [] as string[] } = {},
): Promise<Pattern[]> {
  const folders = paths.some(isAbsolute) ? await assumptions.find(foldersOf(project.id)) : [];
  const budget = new WorkBudget();
  const knownFiles = new Set(files);
  const patterns = new Map<string, Pattern>();
  for (const path of paths) {
    try {
      if (!literal && resourceIn(path) === '')
        throw new PathError('names no resource, as resource:dev-db does');
      const pattern = parsePattern(path, {
        folders,
        literal,
        isFile: knownFiles.has(path),
        budget,
      });
      if (!patterns.has(pattern.key)) patterns.set(pattern.key, pattern);
    } catch (error) {
      if (!(error instanceof PathError)) throw error;
      throw invalidField(
        field,
        `The path ${quote(path)} ${error.message}.`,
        "Give paths relative to the project's root, such as src/auth/ or src/**/*.ts.",
      );
    }
  }
  return [...patterns.values()];
}
