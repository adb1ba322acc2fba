import type { Change, ChangesAnswer } from '../../changes/changes.answers.js';
import { linesInBrief } from '../../core/lines.js';
import { fromNow } from '../../core/plain-text.js';
import { more } from './mail-views.js';
import { paragraphs, table } from './table.js';

const PATHS_SHOWN = 5;

function pathsOf({ paths, path_count, truncated }: Change): string {
  const rest = path_count - Math.min(paths.length, PATHS_SHOWN);
  const ending = rest > 0 ? ` and ${truncated ? 'over ' : ''}${rest} more` : '';
  return paths.slice(0, PATHS_SHOWN).join(', ') + ending;
}

export function changesView({ changes, collisions, has_more }: ChangesAnswer): string {
  return paragraphs(
    table(
      changes,
      {
        agent: ({ agent_name }) => agent_name,
        branch: ({ branch }) => branch || null,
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
        'This checkout collides with nothing.',
      ),
    more(has_more, 'a path'),
  );
}
