import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { canonicalName } from '../../core/project-name.js';
import type { Checkout } from './checkout.js';
import { onThisDisk, realPath } from './disk.js';
import { gitFact } from './git.js';

/** The names of the remotes without credentials, that of `origin` first. Each may be a folder. */
export function remotesOf({ root, mainRoot }: Checkout): string[] {
  const listing = gitFact(root, 'remote', '--verbose') ?? '';
  return [...listing.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)]
    .sort(([, a], [, b]) => Number(b === 'origin') - Number(a === 'origin'))
    .map(([, , address]) => {
      const folder = resolve(mainRoot, onThisDisk(address!.replace(/^file:\/\//, '')));
      return existsSync(folder)
        ? realPath(folder).replace(/[\\/]\.git$/, '')
        : canonicalName(address!);
    });
}
