import type { VNode } from 'preact';
import { holdsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { HoldRow, TooManyHolds } from '../overview/holds-panel.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { fullTime, passes } from '../parts/wording.js';
import { route } from '../route.js';

/** The holds as of a moment, or the present ones. */
export function HoldsAt({ at, filter }: { at?: string; filter: string }): VNode {
  const result = useQuery(holdsQuery({ at }));
  return (
    <Panel
      title={at ? 'Held then' : 'Held now'}
      note={at ? result.data && fullTime(at) : 'click the chart for another moment'}
      tools={at && <Link to={{ ...route.value, at: undefined, until: undefined }}>Now</Link>}
    >
      <Loaded result={result}>
        {({ reservations, has_more }) => (
          <>
            <Rows
              items={reservations.filter((hold) => passes(filter, hold.agent_name, hold.path))}
              first={25}
              empty={filter ? 'No hold matches.' : 'No holds.'}
            >
              {(hold) => <HoldRow key={hold.id} hold={hold} isPast={at !== undefined} />}
            </Rows>
            {has_more && <TooManyHolds />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
