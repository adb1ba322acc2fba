import type { Actor } from '../identity/actor.js';
import { linksIn, type Link } from '../workspace/file-names.js';
import type { Project } from '../workspace/project.js';

const LINKS = 'links';

/** The links that git tracks. Asking git would slow each edit, so only the first after a start does. */
export function knownLinks({ session }: Actor, project: Project | undefined): Link[] {
  if (!project?.root) return [];
  const noted = session.textOf(LINKS);
  if (noted) return JSON.parse(noted) as Link[];
  const links = linksIn(project.root);
  session.set(LINKS, JSON.stringify(links));
  return links;
}

export const forgetLinks = ({ session }: Actor): void => void session.unclaim(LINKS);
