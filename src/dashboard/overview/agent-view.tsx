import type { VNode } from 'preact';
import { stateOf } from '../../core/agent-state.js';
import { placeOf } from '../../core/place.js';
import { isSameName } from '../../core/text.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { MessageRow } from '../mail/message-row.js';
import { PagedThreads } from '../mail/thread-lists.js';
import { Empty, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { number } from '../parts/wording.js';
import { compose } from '../stepping-in/composer.js';
import { ReservationsPanel } from './reservations-panel.js';
import { useWorkforce } from './use-workforce.js';

function OpenMail({ agent_name }: { agent_name: string }): VNode {
  // Without `peek`, reading an inbox would make its agent look active.
  const input = { agent_name, status: 'open', peek: true, limit: 30 } as const;
  const inbox = useQuery(queryOf('get_inbox', input, ['message']));
  const counts = inbox.data?.counts;
  return (
    <Panel
      title="Open mail"
      note={counts && `${number(counts.unread)} unread, ${number(counts.needs_ack)} to acknowledge`}
    >
      <Loaded result={inbox}>
        {({ messages, attention, has_more }) => (
          <>
            <Rows items={[...messages, ...attention]} empty="Nothing is waiting.">
              {({ read_at, acked_at, ...header }) => {
                const receipts = [{ message_id: header.id, agent_name, read_at, acked_at }];
                return <MessageRow key={header.id} message={{ ...header, receipts }} />;
              }}
            </Rows>
            {has_more && <Empty>Older open mail is not listed.</Empty>}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function AgentView({ name }: { name: string }): VNode {
  const workforce = useWorkforce(name);
  const agent = workforce.agents.data?.agents.find(({ agent_name }) =>
    isSameName(agent_name, name),
  );
  return (
    <div class="stack">
      <header class="heading">
        <div class="grow">
          <h1>{agent?.agent_name ?? name}</h1>
          {agent && (
            <p class="muted">
              <span class={`dot ${agent.status}`} />{' '}
              {[stateOf(agent), agent.program, agent.model, placeOf(agent)]
                .filter(Boolean)
                .join(' · ')}
              {agent.last_active_at && (
                <>
                  {' '}
                  · seen <Ago time={agent.last_active_at} />
                </>
              )}
            </p>
          )}
          <p dir="auto">{agent?.task_description}</p>
        </div>
        {agent && <button onClick={() => compose(agent.agent_name)}>Write to this agent</button>}
      </header>
      <div class="overview">
        <OpenMail agent_name={name} />
        <PagedThreads agent_name={name} />
        <ReservationsPanel {...workforce} />
      </div>
    </div>
  );
}
