import type { VNode } from 'preact';
import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { isSameName } from '../../common/text.js';
import { isInTurn, isPerson } from '../../protocol/activity.js';
import { doingOf } from '../../wording/agent-state.js';
import { CallFailure } from '../data/failure.js';
import { openDialog } from '../parts/dialog.js';
import { notify } from '../parts/notice.js';
import { usePerson } from './person.js';
import { SignedForm } from './signed-form.js';

function RetireForm({ agent, close }: { agent: Agent; close: () => void }): VNode {
  const { agent_name: name, status } = agent;
  const retire = async (write: Caller, agent_name: string): Promise<void> => {
    if (isSameName(agent_name, name))
      throw new CallFailure('agent_active', 'A name cannot retire itself.', 'Sign with another.');
    await write('retire_agents', { agent_name, names: [name] });
    notify(`Retired ${name}.`);
    close();
  };
  return (
    <SignedForm
      label="Retire"
      about={name}
      submitLabel="Retire"
      isDestructive
      act={retire}
      other={{ label: 'Cancel', onClick: close }}
    >
      <p>
        <b>{name}</b> will leave the lists, lose its reservations and tasks, and owe no answer. Its
        mail stays, and starting again brings it back.
      </p>
      {!!agent.tasks?.length && <p class="caution">It has claimed {doingOf(agent)}</p>}
      {status === 'active' && <p class="caution">It is active, so someone may be using it now.</p>}
    </SignedForm>
  );
}

export function RetireButton({ agent }: { agent: Agent }): VNode | null {
  const person = usePerson();
  const isAtWork = isInTurn(agent.activity) || (agent.status === 'active' && !isPerson(agent));
  if (!person.mayWrite || isAtWork || agent.status === 'retired' || person.is(agent.agent_name))
    return null;
  const open = (): void =>
    openDialog('Retire a name', (close) => <RetireForm agent={agent} close={close} />);
  return <button onClick={open}>Retire…</button>;
}
