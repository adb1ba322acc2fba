import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Reservation } from '../../files/files.answers.js';
import { MOST_RESERVATIONS, type ListedWaiter } from '../data/queries.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Empty, Filter, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { TimeLeft } from '../parts/times.js';
import { few, number, passes } from '../parts/wording.js';
import { ReleaseButton } from '../stepping-in/force-release.js';
import type { Workforce } from './use-workforce.js';

function waitingNamesById(waiters: ListedWaiter[]): Map<number, string[]> {
  const names = new Map<number, string[]>();
  for (const { agent_name, blocked_by } of waiters) {
    for (const { reservation_id } of blocked_by)
      names.set(reservation_id, [...(names.get(reservation_id) ?? []), agent_name]);
  }
  return names;
}

interface ReservationRowProps {
  reservation: Reservation;
  waiting?: string[];
  isPast?: boolean;
}

export function ReservationRow({ reservation, waiting, isPast }: ReservationRowProps): VNode {
  return (
    <li>
      <div class="line">
        <code class="path" title={reservation.path}>
          {reservation.path}
        </code>
        {!reservation.exclusive && <Badge>shared</Badge>}
        {waiting && <Badge tone="warning">{few(waiting, 2)} waiting</Badge>}
        <span class="grow" />
        {!isPast &&
          (reservation.task_id ? (
            <span>until its task ends</span>
          ) : (
            <TimeLeft time={reservation.expires_at} />
          ))}
      </div>
      <div class="line">
        <p class="detail grow" title={reservation.reason ?? undefined}>
          <AgentLink name={reservation.agent_name} />{' '}
          {reservation.reason && <bdi>· {reservation.reason}</bdi>}
        </p>
        {!isPast && (
          <ReleaseButton reservations={[reservation]} label={`Release ${reservation.path}`} />
        )}
      </div>
    </li>
  );
}

export const TooManyReservations = (): VNode => (
  <Empty>Only the oldest {number(MOST_RESERVATIONS)} reservations are listed.</Empty>
);

export function ReservationsPanel({ reservations, waiters }: Workforce): VNode {
  const [filter, setFilter] = useState('');
  const waiting = waitingNamesById(waiters.data?.waiters ?? []);
  const all = reservations.data?.reservations ?? [];
  const shown = all
    .filter(({ path, agent_name, reason }) => passes(filter, path, agent_name, reason))
    .sort((a, b) => Number(waiting.has(b.id)) - Number(waiting.has(a.id)) || b.id - a.id);
  return (
    <Panel
      title="Reservations"
      note={all.length > 0 && `${number(all.length)}${reservations.data?.has_more ? '+' : ''}`}
      tools={<Filter label="Filter reservations" value={filter} onChange={setFilter} />}
    >
      <Loaded result={reservations}>
        {({ has_more }) => (
          <>
            <Rows
              items={shown}
              first={25}
              empty={filter ? 'No reservation matches.' : 'No file is held.'}
            >
              {(reservation) => (
                <ReservationRow
                  key={reservation.id}
                  reservation={reservation}
                  waiting={waiting.get(reservation.id)}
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
