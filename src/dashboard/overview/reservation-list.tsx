import type { VNode } from 'preact';
import { few } from '../../common/text.js';
import type { Reservation, ReservationsAnswer } from '../../files/files.answers.js';
import { byPath, type PathFilter, unionBy } from '../data/path-filter.js';
import { type ReservationScope, reservationsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Empty, Loaded } from '../parts/panel.js';
import { Path } from '../parts/paths.js';
import { Reason } from '../parts/reason.js';
import { Rows } from '../parts/rows.js';
import { TimeLeft } from '../parts/times.js';
import { number, passes } from '../parts/wording.js';
import { ReleaseButton } from '../stepping-in/force-release.js';

interface RowProps {
  reservation: Reservation;
  waiting?: string[];
  isPast: boolean;
}

function ReservationRow({ reservation, waiting, isPast }: RowProps): VNode {
  const { path, exclusive, task_id, expires_at, agent_name, reason } = reservation;
  return (
    <li>
      <div class="line">
        <span class="grow">
          <Path of={path} /> {!exclusive && <Badge>shared</Badge>}{' '}
          {waiting && <Badge tone="warning">{few(waiting, 2)} waiting</Badge>}
        </span>
        {!isPast &&
          (task_id ? (
            <span class="aside">until its task ends</span>
          ) : (
            <TimeLeft time={expires_at} />
          ))}
      </div>
      <div class="line">
        <p class="detail grow">
          <AgentLink name={agent_name} />
          <Reason text={reason} />
        </p>
        {!isPast && <ReleaseButton reservations={[reservation]} label={`Release ${path}`} />}
      </div>
    </li>
  );
}

interface Props {
  /** What `held` was read with. */
  scope: ReservationScope;
  held: ReservationsAnswer;
  filter: PathFilter;
  /** Who waits, by a reservation's id. */
  waiting?: Map<number, string[]>;
  empty: string;
}

/** Those that have the filter's text, or cover it as a path. The awaited first, and then the newest. */
export function ReservationList({ scope, held, filter, waiting, empty }: Props): VNode {
  const covering = useQuery({
    ...reservationsQuery({ ...scope, path: filter.path }),
    load: async (call) =>
      (await byPath(filter, (path) => reservationsQuery({ ...scope, path }).load(call)))
        ?.reservations ?? [],
  });
  const isAwaited = ({ id }: Reservation): number => Number(waiting?.has(id) ?? false);
  const shown = unionBy(
    ({ id }) => id,
    covering.data ?? [],
    held.reservations.filter(({ path, agent_name, reason }) =>
      passes(filter.text, path, agent_name, reason),
    ),
  ).sort((a, b) => isAwaited(b) - isAwaited(a) || b.id - a.id);
  return (
    <Loaded result={filter.path ? covering : { data: shown }}>
      {() => (
        <>
          <Rows
            items={shown}
            first={[25, 'reservations']}
            empty={filter.text ? 'No reservation matches.' : empty}
          >
            {(reservation) => (
              <ReservationRow
                key={reservation.id}
                reservation={reservation}
                waiting={waiting?.get(reservation.id)}
                isPast={scope.at !== undefined}
              />
            )}
          </Rows>
          {held.has_more && (
            <Empty>
              Only the oldest {number(held.reservations.length)} reservations are listed. A path in
              the filter finds any.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}
