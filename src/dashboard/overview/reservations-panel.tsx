import type { VNode } from 'preact';
import { usePathFilter } from '../data/path-filter.js';
import type { ListedWaiter } from '../data/queries.js';
import { Filter, Loaded, Panel } from '../parts/panel.js';
import { number } from '../parts/wording.js';
import { useKept } from '../place/visit.js';
import { ReservationList } from './reservation-list.js';
import type { Workforce } from './use-workforce.js';

function waitingNamesById(waiters: ListedWaiter[]): Map<number, string[]> {
  const names = new Map<number, string[]>();
  for (const { agent_name, blocked_by } of waiters) {
    for (const { reservation_id } of blocked_by)
      names.set(reservation_id, [...(names.get(reservation_id) ?? []), agent_name]);
  }
  return names;
}

export function ReservationsPanel({
  reservations,
  waiters,
  holder,
}: Omit<Workforce, 'agents'> & { holder?: string }): VNode {
  const [typed, setTyped] = useKept<string>('reservation filter', '');
  const filter = usePathFilter(typed);
  const count = reservations.data?.reservations.length;
  return (
    <Panel
      title="Reservations"
      note={!!count && `${number(count)}${reservations.data?.has_more ? '+' : ''}`}
      tools={<Filter label="Filter reservations" value={typed} onChange={setTyped} />}
    >
      <Loaded result={reservations}>
        {(held) => (
          <ReservationList
            scope={{ agent_name: holder }}
            held={held}
            filter={filter}
            waiting={waitingNamesById(waiters.data?.waiters ?? [])}
            empty="No file is held."
          />
        )}
      </Loaded>
    </Panel>
  );
}
