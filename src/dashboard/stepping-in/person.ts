import { isSameName } from '../../core/text.js';
import { CallFailure, callsIn } from '../data/api.js';
import { stored } from '../data/stored.js';

const PROGRAM = 'dashboard';

/** The name that the person last wrote under. */
export const ownName = stored<string>('name', 'browser');

/**
 * Makes sure that the person can write under this name. A name that another program started is
 * refused until the person claims it, since writing under it would pose as that agent.
 */
export async function joinAs(project: string, name: string, isClaimed: boolean): Promise<void> {
  const call = callsIn(project);
  const { agents } = await call('list_agents', {});
  const known = agents.find(({ agent_name }) => isSameName(agent_name, name));
  const claim = stored<string>(`claimed name ${project}`, 'browser');
  if (known && known.program !== PROGRAM && claim.value !== known.agent_name) {
    if (!isClaimed)
      throw new CallFailure(
        'name_of_agent',
        `${known.agent_name} is the name of an agent in this project.`,
        'Choose another name, or confirm that it is yours.',
      );
    claim.value = known.agent_name;
  }
  if (!known?.started_at) {
    await call('start_session', {
      agent_name: name,
      program: PROGRAM,
      task_description: 'A person at the dashboard',
    });
  }
  ownName.value = name;
}
