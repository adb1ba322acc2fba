import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { canonicalName } from '../../protocol/project-name.js';
import { onThisDisk, realPath } from '../system/disk.js';
import type { Checkout } from './checkout.js';
import { gitFact } from './git.js';

/**
 * A URL or an scp address that git reads as `canonicalName` does. With dots for a folder, or an @ in
 * the wrong place, a stranger's host could go by the name of another.
 */
const PLAIN_ADDRESS =
  /^(?:(?:https?|ssh|git|git\+ssh):\/\/(?:[\w.~%+:-]+@)?\w[\w.-]*(?::\d+)?\/|(?:[\w.-]+@)?\w[\w.-]*:(?!\/\/))(?!(?:.*\/)?\.\.(?:\/|$))[^@?#:\\]+$/i;

/** The names of the remotes without credentials, that of `origin` first. Each may be a folder. */
export function remotesOf({ root, mainRoot }: Checkout, { onlyPlain = false } = {}): string[] {
  const listing = gitFact(root, 'remote', '--verbose') ?? '';
  return [...listing.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)]
    .sort(([, a], [, b]) => Number(b === 'origin') - Number(a === 'origin'))
    .flatMap(([, , address = '']) => {
      const folder = resolve(mainRoot, onThisDisk(address.replace(/^file:\/\//, '')));
      if (existsSync(folder)) return realPath(folder).replace(/[\\/]\.git$/, '');
      return onlyPlain && !PLAIN_ADDRESS.test(address) ? [] : canonicalName(address);
    });
}
