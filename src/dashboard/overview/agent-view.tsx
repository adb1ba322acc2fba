import type { VNode } from 'preact';
import type { Agent } from '../../agents/agents.answers.js';
import { doingOf } from '../../wording/agent-state.js';
import { placeOf } from '../../wording/place.js';
import {
  type ListedWaiter,
  queryOf,
  refusalsQuery,
  reservationsQuery,
  waitersQuery,
} from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { PagedThreads } from '../mail/thread-lists.js';
import { PagedUnanswered } from '../mail/unanswered.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { compose } from '../stepping-in/composer.js';
import { mayBePerson, usePerson } from '../stepping-in/person.js';
import { RetireButton } from '../stepping-in/retire.js';
import { askWho } from '../stepping-in/who.js';
import { TaskRow } from '../tasks/task-row.js';
import { stateOf } from './agent-state.js';
import { blockedRow } from './blocked-rows.js';
import { blocksOf } from './blocks.rules.js';
import { ReservationsPanel } from './reservations-panel.js';

function Heading({ agent }: { agent: Agent }): VNode {
  const { agent_name, status, program, model, roles = [], last_active_at } = agent;
  const person = usePerson();
  const isOther = !person.is(agent_name);
  return (
    <header class="heading">
      <div class="grow">
        <h1>{agent_name}</h1>
        <p class="muted">
          <span class={`dot ${status}`} />{' '}
          {[stateOf(agent), ...roles, program, model, placeOf(agent)].filter(Boolean).join(' · ')}
          {last_active_at && [' · seen ', <Ago time={last_active_at} />]}
        </p>
        <p dir="auto">{doingOf(agent)}</p>
      </div>
      {isOther && !person.isBound && mayBePerson(agent) && (
        <button onClick={() => askWho(agent_name)}>This is me</button>
      )}
      <RetireButton agent={agent} />
      {isOther && person.mayWrite && status !== 'retired' && (
        <button onClick={() => compose(agent_name)}>Write to this agent</button>
      )}
    </header>
  );
}

function BlockedPanel({ name, waiters }: { name: string; waiters: ListedWaiter[] }): VNode {
  const own = waiters.filter(({ agent_name }) => agent_name === name);
  return (
    <Panel title="Blocked" note="now, and in the last hour">
      <Loaded result={useQuery(refusalsQuery(name))}>
        {({ refusals }) => (
          <Rows items={blocksOf(own, refusals)} first={[5, 'blocks']} empty="Nothing was refused.">
            {blockedRow}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

function ClaimedTasks({ name }: { name: string }): VNode | null {
  const { data } = useQuery(
    queryOf('list_tasks', { agent_name: name, state: 'claimed' }, ['task']),
  );
  if (!data?.tasks.length) return null;
  return (
    <Panel title="Claimed tasks">
      <Rows items={data.tasks} empty="">
        {(task) => <TaskRow key={task.id} task={task} />}
      </Rows>
    </Panel>
  );
}

function Panels({ name }: { name: string }): VNode {
  const reservations = useQuery(reservationsQuery({ agent_name: name }));
  const waiters = useQuery(waitersQuery);
  return (
    <div class="overview">
      <div class="stack">
        <BlockedPanel name={name} waiters={waiters.data?.waiters ?? []} />
        <PagedUnanswered agent_name={name} />
      </div>
      <PagedThreads agent_name={name} />
      <div class="stack">
        <ClaimedTasks name={name} />
        <ReservationsPanel reservations={reservations} waiters={waiters} holder={name} />
      </div>
    </div>
  );
}

export function AgentView({ name }: { name: string }): VNode {
  const result = useQuery({
    ...queryOf('get_agent', { name }, ['session', 'agent', 'task']),
    everyMs: 10_000,
  });
  return (
    <Loaded result={result}>
      {({ agent }) => (
        <div class="stack">
          <Heading agent={agent} />
          <Panels name={agent.agent_name} />
        </div>
      )}
    </Loaded>
  );
}
