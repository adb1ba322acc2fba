import type { Signal } from '@preact/signals';
import { useContext } from 'preact/hooks';
import type { Agent } from '../../agents/agents.answers.js';
import { isSameName } from '../../common/text.js';
import { isPerson } from '../../protocol/activity.js';
import { callsIn } from '../data/api.js';
import { CallFailure, ignoring } from '../data/failure.js';
import { ProjectFacts } from '../data/project-facts.js';
import { stored } from '../data/stored.js';
import { route } from '../place/route.js';

type Name = Signal<string | undefined>;

/** It also serves in a project where the person has not said who they are. */
const lastName = stored<string>('name', 'browser');
const nameIn = (project: string): Name => stored(`name ${project}`, 'browser');
const claimIn = (project: string): Name => stored(`claimed name ${project}`, 'browser');

/** A person's name, or one that has only been written to. */
export const mayBePerson = (agent: Agent): boolean => !agent.started_at || isPerson(agent);

const isAnothers = (known: Agent | undefined, project: string): known is Agent =>
  known !== undefined && !mayBePerson(known) && claimIn(project).value !== known.agent_name;

export interface Person {
  /** Absent until they have said who they are. */
  name?: string;
  /** Their token allows only this name. */
  isBound: boolean;
  mayWrite: boolean;
  isAdmin: boolean;
  is: (name: string) => boolean;
}

export function usePerson(): Person {
  const { access, agents } = useContext(ProjectFacts);
  const project = route.peek().project!;
  const said = nameIn(project).value ?? lastName.value;
  const known = agents?.find(({ agent_name }) => isSameName(agent_name, said ?? ''));
  const name = access?.agent_name ?? (agents && !isAnothers(known, project) ? said : undefined);
  return {
    name,
    isBound: Boolean(access?.agent_name),
    mayWrite: !access?.read_only,
    isAdmin: access?.admin ?? false,
    is: (other) => name !== undefined && isSameName(name, other),
  };
}

/** A name that another program started is refused until the person claims it, as they would pose as that agent. */
export async function requireOwnName(
  project: string,
  name: string,
  isClaimed: boolean,
): Promise<void> {
  const answer = await callsIn(project)('get_agent', { name }).catch(ignoring('unknown_agent'));
  const known = answer?.agent;
  if (!isAnothers(known, project)) return;
  if (!isClaimed)
    throw new CallFailure(
      'name_of_agent',
      `${known.agent_name} is the name of an agent in this project.`,
      'Choose another name, or confirm that it is yours.',
    );
  claimIn(project).value = known.agent_name;
}

export function rememberName(project: string, name: string): void {
  lastName.value = nameIn(project).value = name;
}
