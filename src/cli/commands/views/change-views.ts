import type { Change, ChangesAnswer, Collision } from '../../../changes/changes.answers.js';
import { fromNow } from '../../../common/plain-text.js';
import { conflictsIn, nameOfSide } from '../../../protocol/conflicts.js';
import { linesInBrief } from '../../../protocol/line-ranges.js';
import { paragraphs, section, table } from '../../system/layout.js';
import { more } from './mail-views.js';

const PATHS_SHOWN = 5;

function pathsOf({ paths, path_count, truncated }: Change): string {
  const rest = path_count - Math.min(paths.length, PATHS_SHOWN);
  const ending = rest > 0 ? ` and ${truncated ? 'over ' : ''}${rest} more` : '';
  return paths.slice(0, PATHS_SHOWN).join(', ') + ending;
}

const conflictsAmong = (all: Collision[]): string[] =>
  conflictsIn(all).flatMap(({ sides, files }) =>
    files.map(({ path }) => `${sides.map(nameOfSide).join(' and ')}: ${path}`),
  );

/** `all` are everyone's collisions, for a person who looks from a checkout that has none. */
export function changesView(
  { changes, collisions, has_more }: ChangesAnswer,
  all: Collision[],
  { isSure }: { isSure: boolean },
): string {
  return paragraphs(
    table(
      changes,
      {
        agent: ({ agent_name }) => agent_name,
        branch: ({ branch, set_aside }) => (set_aside ? `${branch} (set aside)` : branch || null),
        target: ({ target }) => target,
        checkout: ({ host, checkout }) => `${host}:${checkout}`,
        reported: ({ reported_at }) => fromNow(reported_at),
        files: pathsOf,
      },
      'No unmerged changes.',
    ),
    changes.length > 0 &&
      table(
        collisions,
        {
          collision: ({ kind }) => kind,
          with: ({ agent_name }) => agent_name,
          branch: ({ branch }) => branch || null,
          where: ({ path, lines }) => `${path} ${linesInBrief(lines)}`,
        },
        isSure && changes.length > 1
          ? "Git will merge this checkout's changes with each of the others. Whether they work together is not checked."
          : 'No collision of this checkout is known.',
      ),
    collisions.length === 0 && section('Conflicts between others', conflictsAmong(all)),
    more(has_more, 'a path'),
  );
}
