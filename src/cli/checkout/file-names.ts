import { dirname, join } from 'node:path';
import { below, realPath } from '../system/disk.js';
import { checkoutsAround, findCheckout, type Checkout } from './checkout.js';
import { tracked } from './git.js';
import { projectFileOf, projectOf, type Project } from './project.js';

/** A file, by the path under which a project's agents reserve it. */
export interface ProjectFile {
  project: Project;
  path: string;
}

/** A symbolic link and what it points to, both from the checkout's root. */
export type Link = [link: string, target: string];

const MOST_LINKS = 500;

/** The checkout's project, if that is `own` or is wired up. */
function projectAt(checkout: Checkout, own: Project | undefined): Project | undefined {
  const { root, commonDir } = checkout;
  if (root === own?.root) return own;
  const ownCheckout = own?.root ? findCheckout(own.root) : undefined;
  if (own && commonDir === ownCheckout?.commonDir) return { ...own, root };
  const project = own || projectFileOf(checkout) ? projectOf(checkout) : undefined;
  return project?.isWired || project?.name === own?.name ? project : undefined;
}

/**
 * The names of a path without links, innermost first. Each project takes the nearest of its
 * checkouts, as worktrees may lie inside each other.
 */
export function namesOf(path: string, own: Project | undefined): ProjectFile[] {
  const names: ProjectFile[] = [];
  const add = (project: Project | undefined): void => {
    const inner = project?.root && below(project.root, path);
    if (inner && !names.some((name) => name.project.name === project.name))
      names.push({ project, path: inner });
  };
  // The root of a checkout is that checkout's, and a link that points to one is not.
  const from = realPath(path) === path ? path : dirname(path);
  for (const checkout of checkoutsAround(from)) {
    if (names.length === 0 || checkout.root === own?.root || projectFileOf(checkout))
      add(projectAt(checkout, own));
  }
  add(own);
  return names;
}

/** The links that git tracks. A caller without a disk, such as curl, may reserve a file by one of them. */
export function linksIn(root: string): Link[] {
  return tracked(root, 'links')
    .slice(0, MOST_LINKS)
    .flatMap((link): Link[] => {
      const target = below(root, realPath(join(root, link)));
      return target ? [[link, target]] : [];
    });
}

export const throughLinks = (path: string, links: Link[]): string[] =>
  links
    .filter(([, target]) => path === target || path.startsWith(`${target}/`))
    .map(([link, target]) => link + path.slice(target.length));
