import { fromNow, oneLine } from '../../../common/plain-text.js';
import type { Landing, LandingsAnswer } from '../../../landings/landings.answers.js';
import { somePaths } from '../../../wording/lines.js';
import { paragraphs, table } from '../../system/layout.js';

const landingsTable = (landings: Landing[], ifNone: string): string =>
  table(
    landings,
    {
      landing: ({ id }) => id,
      state: ({ state }) => state,
      since: ({ updated_at }) => fromNow(updated_at),
      agent: ({ agent_name }) => agent_name,
      branch: ({ branch, commit }) => branch || commit.slice(0, 12),
      onto: ({ target }) => target,
      tasks: ({ task_ids }) => task_ids.join(', '),
      outcome: ({ state, candidate, detail, files }) =>
        state === 'landed'
          ? candidate?.slice(0, 12)
          : files.length > 0
            ? somePaths(files, 200)
            : oneLine(detail ?? '', 200),
    },
    ifNone,
  );

export const landingsView = ({ line, recent }: LandingsAnswer): string =>
  paragraphs(landingsTable(line, 'Nothing is in line.'), landingsTable(recent, ''));
