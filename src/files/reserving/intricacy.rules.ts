import { quote } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import { invalidField, type Problem } from '../../protocol/problem.js';
import type { Reservation } from '../files.answers.js';
import { storedPattern, type Pattern } from '../patterns/pattern.js';

function tooCostly(patterns: Pattern[], whose: string, points: number, limit: number): Problem {
  const worst = patterns.reduce((a, b) => (b.intricacy > a.intricacy ? b : a));
  return invalidField(
    'paths',
    `${quote(worst.path)} is too intricate to keep: ${whose} patterns would have ${points} points of intricacy, and the limit is ${limit}.`,
    'Reserve a folder or a plain glob in its place, or release some patterns with braces, classes or several wildcards in a name.',
  );
}

/**
 * Everyone's paths are compared with what an agent holds, so what it may hold is limited.
 * `globs` are the project's live reservations that are not plain. A pattern held already adds nothing.
 */
export function requireAffordable(
  agentName: string,
  patterns: Pattern[],
  globs: Pick<Reservation, 'agent_name' | 'path'>[],
): void {
  const added = new Map(
    patterns.filter(({ intricacy }) => intricacy > 0).map((pattern) => [pattern.key, pattern]),
  );
  let [own, all] = [0, 0];
  for (const { agent_name, path } of globs) {
    const { key, intricacy } = storedPattern(path);
    all += intricacy;
    if (agent_name !== agentName) continue;
    own += intricacy;
    added.delete(key);
  }
  const more = [...added.values()];
  const points = more.reduce((sum, { intricacy }) => sum + intricacy, 0);
  if (points === 0) return;
  if (own + points > LIMITS.agentIntricacy)
    throw tooCostly(more, 'your', own + points, LIMITS.agentIntricacy);
  if (all + points > LIMITS.projectIntricacy)
    throw tooCostly(more, "the project's", all + points, LIMITS.projectIntricacy);
}
