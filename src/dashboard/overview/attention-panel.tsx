import type { VNode } from 'preact';
import type { Reservation } from '../../files/files.answers.js';
import { queryOf, type ListedAgent, type ListedWaiter } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { MessageRow } from '../mail/message-row.js';
import { Badge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Loaded, Panel, StaleNote } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Ago, Since } from '../parts/times.js';
import { counted, few } from '../parts/wording.js';
import { ReleaseButton } from '../stepping-in/force-release.js';
import { concernsOf, type Concern } from './attention.rules.js';
import type { Workforce } from './use-workforce.js';

const NEWEST_MESSAGES = 50;

function WaiterRow({ waiter }: { waiter: ListedWaiter }): VNode {
  const holders = [...new Set(waiter.blocked_by.map(({ agent_name }) => agent_name))];
  return (
    <li>
      <div class="line">
        <Badge tone="warning">blocked</Badge>
        <span class="grow">
          <AgentLink name={waiter.agent_name} /> waits for {few(holders) || 'its turn in the queue'}
        </span>
        <Since time={waiter.since} />
      </div>
      <p class="detail">
        <code>{few(waiter.paths)}</code> {waiter.reason && <bdi>· {waiter.reason}</bdi>}
      </p>
    </li>
  );
}

function IdleHolderRow({
  agent,
  reservations,
}: {
  agent: ListedAgent;
  reservations: Reservation[];
}): VNode {
  return (
    <li>
      <div class="line">
        <Badge>idle</Badge>
        <span class="grow">
          <AgentLink name={agent.agent_name} /> still has{' '}
          {counted(reservations.length, 'reservation')}
        </span>
        {agent.last_active_at && <Ago time={agent.last_active_at} />}
      </div>
      <div class="line">
        <code class="detail grow">{few(reservations.map(({ path }) => path))}</code>
        <ReleaseButton
          reservations={reservations}
          label={`Release the reservations of ${agent.agent_name}`}
        />
      </div>
    </li>
  );
}

function rowOf(concern: Concern): VNode {
  switch (concern.kind) {
    case 'mail':
      return <MessageRow key={concern.message.id} message={concern.message} />;
    case 'waiter': {
      const { agent_name, since } = concern.waiter;
      return <WaiterRow key={`${agent_name} ${since}`} waiter={concern.waiter} />;
    }
    case 'idle':
      return <IdleHolderRow key={concern.agent.agent_name} {...concern} />;
  }
}

export function AttentionPanel({ agents, reservations, waiters }: Workforce): VNode {
  const mail = useQuery(
    queryOf('list_messages', { needs_attention: true, limit: NEWEST_MESSAGES }, ['message']),
  );
  const concerns = concernsOf(
    mail.data?.messages ?? [],
    waiters.data?.waiters ?? [],
    agents.data?.agents ?? [],
    reservations.data?.reservations ?? [],
  );
  const isPartial = mail.data?.has_more;
  return (
    <Panel
      title="Needs attention"
      note={concerns.length > 0 && `${concerns.length}${isPartial ? '+' : ''}`}
      tools={isPartial && <Link to={{ view: 'unanswered' }}>All unanswered mail</Link>}
    >
      <StaleNote result={waiters} />
      <Loaded result={mail}>
        {() => (
          <Rows items={concerns} first={6} empty="Nobody is blocked, and no answer is owed.">
            {rowOf}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
