import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { canonicalName } from '../../core/project-name.js';
import type { Checkout } from './checkout.js';
import { onThisDisk, realPath } from './disk.js';
import { gitFact } from './git.js';

/** The name of `origin`, or else of the first remote, without credentials. It may be a folder. */
export function remoteOf({ root, mainRoot }: Checkout): string | undefined {
  const listing = gitFact(root, 'remote', '--verbose') ?? '';
  const remotes = [...listing.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
  const address = (remotes.find(([, name]) => name === 'origin') ?? remotes[0])?.[2];
  if (!address) return undefined;
  const folder = resolve(mainRoot, onThisDisk(address.replace(/^file:\/\//, '')));
  return existsSync(folder) ? realPath(folder).replace(/[\\/]\.git$/, '') : canonicalName(address);
}
