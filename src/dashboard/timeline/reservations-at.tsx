import type { VNode } from 'preact';
import type { PathFilter } from '../data/path-filter.js';
import { reservationsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { ReservationList } from '../overview/reservation-list.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { fullTime } from '../parts/wording.js';
import { route } from '../place/route.js';

/** The reservations as of a moment, or the present ones. */
export function ReservationsAt({ at, filter }: { at?: string; filter: PathFilter }): VNode {
  const result = useQuery(reservationsQuery({ at }));
  return (
    <Panel
      title={at ? 'Held then' : 'Held now'}
      note={at ? result.data && fullTime(at) : 'click the chart for another moment'}
      tools={at && <Link to={{ ...route.value, at: undefined, until: undefined }}>Now</Link>}
    >
      <Loaded result={result}>
        {(held) => (
          <ReservationList scope={{ at }} held={held} filter={filter} empty="No reservations." />
        )}
      </Loaded>
    </Panel>
  );
}
