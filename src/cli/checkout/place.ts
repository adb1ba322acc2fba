import { hostname } from 'node:os';
import type { Agent } from '../../agents/agents.answers.js';
import { branchOf, findCheckout } from './checkout.js';
import type { Project } from './project.js';

/** The fields of a start that say where its agent works. */
export const PLACE_FIELDS = ['host', 'checkout', 'branch'] as const;

export type Place = Partial<Record<(typeof PLACE_FIELDS)[number], string>>;

export function placeIn({ root }: Project): Place {
  const checkout = root === undefined ? undefined : findCheckout(root);
  return { host: hostname(), checkout: root, branch: checkout && branchOf(checkout) };
}

export const worksIn = ({ host, checkout }: Agent, { root }: Project): boolean =>
  host === hostname() && checkout === root;

/** False if that is not known, as of an agent that uses curl. */
export const worksElsewhere = (agent: Agent, project: Project): boolean =>
  Boolean(agent.checkout) && !worksIn(agent, project);
