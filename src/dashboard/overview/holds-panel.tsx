import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Reservation } from '../../files/files.answers.js';
import { MOST_HOLDS, type Waiter } from '../data/queries.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Empty, Filter, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { TimeLeft } from '../parts/times.js';
import { few, number, passes } from '../parts/wording.js';
import { ReleaseButton } from '../stepping-in/force-release.js';
import type { Workforce } from './use-workforce.js';

function waitingNamesByHold(waiters: Waiter[]): Map<number, string[]> {
  const names = new Map<number, string[]>();
  for (const { agent_name, blocked_by } of waiters) {
    for (const { reservation_id } of blocked_by)
      names.set(reservation_id, [...(names.get(reservation_id) ?? []), agent_name]);
  }
  return names;
}

interface HoldRowProps {
  hold: Reservation;
  waiting?: string[];
  isPast?: boolean;
}

export function HoldRow({ hold, waiting, isPast }: HoldRowProps): VNode {
  return (
    <li>
      <div class="line">
        <code class="path" title={hold.path}>
          {hold.path}
        </code>
        {!hold.exclusive && <Badge>shared</Badge>}
        {waiting && <Badge tone="warning">{few(waiting, 2)} waiting</Badge>}
        <span class="grow" />
        {!isPast && <TimeLeft time={hold.expires_at} />}
      </div>
      <div class="line">
        <p class="detail grow" title={hold.reason ?? undefined}>
          <AgentLink name={hold.agent_name} /> {hold.reason && <bdi>· {hold.reason}</bdi>}
        </p>
        {!isPast && <ReleaseButton holds={[hold]} label={`Release ${hold.path}`} />}
      </div>
    </li>
  );
}

export const TooManyHolds = (): VNode => (
  <Empty>Only the oldest {number(MOST_HOLDS)} holds are listed.</Empty>
);

export function HoldsPanel({ holds, waiters }: Workforce): VNode {
  const [filter, setFilter] = useState('');
  const waiting = waitingNamesByHold(waiters.data?.waiters ?? []);
  const all = holds.data?.reservations ?? [];
  const shown = all
    .filter(({ path, agent_name, reason }) => passes(filter, path, agent_name, reason))
    .sort((a, b) => Number(waiting.has(b.id)) - Number(waiting.has(a.id)) || b.id - a.id);
  return (
    <Panel
      title="Holds"
      note={all.length > 0 && `${number(all.length)}${holds.data?.has_more ? '+' : ''}`}
      tools={<Filter label="Filter holds" value={filter} onChange={setFilter} />}
    >
      <Loaded result={holds}>
        {({ has_more }) => (
          <>
            <Rows items={shown} first={25} empty={filter ? 'No hold matches.' : 'No file is held.'}>
              {(hold) => <HoldRow key={hold.id} hold={hold} waiting={waiting.get(hold.id)} />}
            </Rows>
            {has_more && <TooManyHolds />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
