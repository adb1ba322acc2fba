import type { VNode } from 'preact';
import { reservationsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { ReservationRow, TooManyReservations } from '../overview/reservations-panel.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { fullTime, passes } from '../parts/wording.js';
import { route } from '../route.js';

/** The reservations as of a moment, or the present ones. */
export function ReservationsAt({ at, filter }: { at?: string; filter: string }): VNode {
  const result = useQuery(reservationsQuery({ at }));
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
              items={reservations.filter((reservation) =>
                passes(filter, reservation.agent_name, reservation.path),
              )}
              first={25}
              empty={filter ? 'No reservation matches.' : 'No reservations.'}
            >
              {(reservation) => (
                <ReservationRow
                  key={reservation.id}
                  reservation={reservation}
                  isPast={at !== undefined}
                />
              )}
            </Rows>
            {has_more && <TooManyReservations />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
