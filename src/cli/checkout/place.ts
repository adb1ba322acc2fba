import { hostname } from 'node:os';
import { type CheckoutPlace, isSamePlace } from '../../protocol/place.js';
import { isFolder } from '../system/disk.js';
import { ensureId, storedId } from './checkout-id.js';
import { branchOf, type Checkout, findCheckout } from './checkout.js';
import type { Project } from './project.js';

/** The fields of a start that say where its agent works. */
export const PLACE_FIELDS = ['host', 'checkout', 'checkout_id', 'branch'] as const;

export type Place = Partial<Record<(typeof PLACE_FIELDS)[number], string>>;

/** A project's root may be a folder within a checkout. One that was deleted is in none. */
const checkoutOf = (root: string | null | undefined): Checkout | undefined =>
  root && isFolder(root) ? findCheckout(root) : undefined;

export function placeIn({ root }: Pick<Project, 'root'>): Place {
  const checkout = checkoutOf(root);
  return {
    host: hostname(),
    checkout: root,
    checkout_id: checkout && ensureId(checkout.gitDir),
    branch: checkout && branchOf(checkout),
  };
}

export function worksIn(agent: CheckoutPlace, { root }: Pick<Project, 'root'>): boolean {
  const checkout = agent.checkout_id ? checkoutOf(root) : undefined;
  const checkout_id = checkout && ensureId(checkout.gitDir);
  return isSamePlace(agent, { host: hostname(), checkout: root, checkout_id });
}

/** False if that is not known, as of an agent that uses curl. */
export const worksElsewhere = (agent: CheckoutPlace, project: Project): boolean =>
  Boolean(agent.checkout) && !worksIn(agent, project);

/** Whether the folder that an agent has named is on this machine's disks. */
export function worksOnThisMachine({ host, checkout, checkout_id }: CheckoutPlace): boolean {
  if (!checkout_id) return host === hostname();
  const here = checkoutOf(checkout);
  return here !== undefined && storedId(here.gitDir) === checkout_id;
}
