import type { VNode } from 'preact';
import type { Change, ChangesAnswer } from '../../changes/changes.answers.js';
import { conflictsIn, keyOfSide } from '../../protocol/conflicts.js';
import { LIMITS } from '../../protocol/limits.js';
import { byPath, type PathFilter, usePathFilter } from '../data/path-filter.js';
import { type Query, useQuery } from '../data/use-query.js';
import { Empty, Filter, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { counted, passes } from '../parts/wording.js';
import { useKept } from '../place/visit.js';
import { ChangeGrid } from './change-grid.js';
import { changesQuery } from './changes-query.js';
import { AuthorName, branchOf, ConflictRow } from './conflict-row.js';
import { pictureOf } from './picture.rules.js';

const limit = LIMITS.pageSize;

/** What the service finds under the filter's path; failing that, what has its text. */
function filteredQuery(filter: PathFilter): Query<ChangesAnswer> {
  const all = changesQuery({ limit });
  return {
    ...all,
    key: ['changes', filter],
    keepsLastAnswer: true,
    load: async (call) => {
      const covered = await byPath(filter, (path) => call('list_changes', { path, limit }));
      if (covered?.changes.length) return covered;
      const { changes, collisions, has_more } = await all.load(call);
      const has = (...texts: (string | null)[]): boolean => passes(filter.text, ...texts);
      return {
        changes: changes.flatMap((change) => {
          if (has(change.agent_name, change.branch)) return change;
          const paths = change.paths.filter((path) => has(path));
          return paths.length > 0 ? { ...change, paths, path_count: paths.length } : [];
        }),
        collisions: collisions.filter(({ path, of, agent_name, branch }) =>
          has(path, agent_name, branch, of!.agent_name, of!.branch),
        ),
        has_more,
      };
    },
  };
}

function CheckoutRow({ change, noun }: { change: Change; noun: string }): VNode {
  const { host, checkout, target, path_count, truncated, reported_at } = change;
  return (
    <li>
      <div class="line">
        <span class="grow">
          <AuthorName {...change} /> <bdi>{branchOf(change)}</bdi> → <bdi>{target}</bdi>
        </span>
        <Ago time={reported_at} />
      </div>
      <p class="detail">
        {truncated && 'over '}
        {counted(path_count, noun)} · {change.set_aside && 'set aside in '}
        {host}:{checkout}
      </p>
    </li>
  );
}

export function ChangesView(): VNode {
  const [typed, setTyped] = useKept<string>('change filter', '');
  const result = useQuery(filteredQuery(usePathFilter(typed)));
  const { changes = [], collisions = [], has_more = false } = result.data ?? {};
  const conflicts = conflictsIn(collisions);
  const isCut = has_more || changes.some(({ paths, path_count }) => paths.length < path_count);
  return (
    <div class="beside">
      <Panel
        title="Changes"
        note="not merged yet"
        tools={<Filter label="Filter by agent, branch or path" value={typed} onChange={setTyped} />}
      >
        <Loaded result={result}>
          {(answer) =>
            changes.length + collisions.length > 0 ? (
              <ChangeGrid {...pictureOf(answer)} />
            ) : (
              <Empty>
                {typed
                  ? 'No change matches.'
                  : 'No checkout has reported a change. Sessions that agent-mail init has wired up report by themselves.'}
              </Empty>
            )
          }
        </Loaded>
        {isCut && (
          <Empty>
            Only {limit} files of a checkout and {limit} marks of trouble are drawn. A path in the
            filter finds any.
          </Empty>
        )}
      </Panel>
      {changes.length > 0 && (
        <div class="stack">
          <Panel title="Conflicts ahead">
            <Rows
              items={conflicts}
              first={[10, 'conflicts']}
              empty={typed ? 'None matches.' : 'None has been found.'}
            >
              {(conflict) => <ConflictRow {...conflict} isCut={has_more} />}
            </Rows>
          </Panel>
          <Panel title="Checkouts">
            <Rows items={changes} first={[30, 'checkouts']} empty="">
              {(change) => (
                <CheckoutRow
                  key={keyOfSide(change)}
                  change={change}
                  noun={typed ? 'matching file' : 'file'}
                />
              )}
            </Rows>
          </Panel>
        </div>
      )}
    </div>
  );
}
