import { WITH_JUJUTSU, WITHOUT_GIT } from '../../wording/hook-texts.js';
import { findCheckout, usesJujutsu } from './checkout.js';
import type { Project } from './project.js';

/** What is not protected in a project's folder, as it has no git or uses another tool beside it. */
export function gapIn({ root, isWired }: Project): string | undefined {
  if (root === undefined) return undefined;
  if (isWired && !findCheckout(root)) return WITHOUT_GIT;
  return usesJujutsu(root) ? WITH_JUJUTSU : undefined;
}
