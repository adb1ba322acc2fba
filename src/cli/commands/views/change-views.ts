import type { Change, ChangesAnswer, Collision } from '../../../changes/changes.answers.js';
import { unique } from '../../../common/collections.js';
import { fromNow } from '../../../common/plain-text.js';
import { linesInBrief } from '../../../protocol/line-ranges.js';
import { paragraphs, section, table } from '../../system/table.js';
import { more } from './mail-views.js';

const PATHS_SHOWN = 5;

function pathsOf({ paths, path_count, truncated }: Change): string {
  const rest = path_count - Math.min(paths.length, PATHS_SHOWN);
  const ending = rest > 0 ? ` and ${truncated ? 'over ' : ''}${rest} more` : '';
  return paths.slice(0, PATHS_SHOWN).join(', ') + ending;
}

/** Both sides list each conflict. */
const conflictsAmong = (all: Collision[]): string[] =>
  unique(
    all
      .filter(({ kind }) => kind === 'conflict')
      .map(({ of, path, ...other }) => {
        const sides = [of!, other].map(({ agent_name, branch }) => agent_name ?? branch).sort();
        return `${sides.join(' and ')}: ${path}`;
      }),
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
        isSure
          ? "Git will merge this checkout's changes with each of the others. Whether they work together is not checked."
          : 'No collision of this checkout is known.',
      ),
    collisions.length === 0 && section('Conflicts between others', conflictsAmong(all)),
    more(has_more, 'a path'),
  );
}
