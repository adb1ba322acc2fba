import type { VNode } from 'preact';
import { doingOf } from '../../wording/agent-state.js';
import { placeOf } from '../../wording/place.js';
import type { ListedAgent } from '../data/queries.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Filter, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { counted, number, passes } from '../parts/wording.js';
import { useKept } from '../place/visit.js';
import { stateOf } from './agent-state.js';
import type { Workforce } from './use-workforce.js';

const STATUS_ORDER: ListedAgent['status'][] = ['active', 'idle', 'expected', 'ended'];
const NAMES = new Intl.Collator(undefined, { numeric: true });

/** By name and not by activity, so that rows stay put while the person reads them. */
const inShownOrder = (a: ListedAgent, b: ListedAgent): number =>
  STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status) ||
  NAMES.compare(a.agent_name, b.agent_name);

function AgentRow({ agent }: { agent: ListedAgent }): VNode {
  const { agent_name, status, last_active_at, counts } = agent;
  const doing = doingOf(agent);
  const place = placeOf(agent);
  return (
    <li class={`agent ${status}`}>
      <div class="line wraps">
        <span class="whom">
          <span class={`dot ${status}`} /> <AgentLink name={agent_name} />{' '}
          <span class="status">{stateOf(agent)}</span>
        </span>
        {!!counts?.needs_ack && (
          <Badge tone="warning">owes {counted(counts.needs_ack, 'ack')}</Badge>
        )}
        {!!counts?.unread && <Badge tone="info">{number(counts.unread)} unread</Badge>}
        {last_active_at && <Ago time={last_active_at} />}
      </div>
      <p class="detail cut" dir="auto" title={doing}>
        {doing || (status === 'expected' ? 'Has mail, but has not started' : 'No task given')}
      </p>
      {place && <p class="detail place">{place}</p>}
    </li>
  );
}

export function AgentsPanel({ agents }: Workforce): VNode {
  const [filter, setFilter] = useKept<string>('agent filter', '');
  const all = agents.data?.agents ?? [];
  const activeCount = all.filter(({ status }) => status === 'active').length;
  const shown = all
    .filter((agent) =>
      passes(filter, agent.agent_name, doingOf(agent), stateOf(agent), placeOf(agent)),
    )
    .sort(inShownOrder);
  return (
    <Panel
      title="Agents"
      note={agents.data && `${number(activeCount)} of ${number(all.length)} active`}
      tools={<Filter label="Filter agents" value={filter} onChange={setFilter} />}
    >
      <Loaded result={agents}>
        {() => (
          <Rows items={shown} first={[30, 'agents']} empty="No agent matches.">
            {(agent) => <AgentRow key={agent.agent_name} agent={agent} />}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
