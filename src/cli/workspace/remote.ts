import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { canonicalName } from '../../core/project-name.js';
import { realPath, type Checkout } from './checkout.js';
import { git } from './git.js';

/** The name of `origin`, or else of the first remote, without credentials. It may be a folder. */
export function remoteOf({ root, mainRoot }: Checkout): string | undefined {
  const listing = git(root, 'remote', '--verbose') ?? '';
  const remotes = [...listing.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
  const address = (remotes.find(([, name]) => name === 'origin') ?? remotes[0])?.[2];
  if (!address) return undefined;
  const folder = resolve(mainRoot, address.replace(/^file:\/\//, ''));
  return existsSync(folder) ? realPath(folder).replace(/[\\/]\.git$/, '') : canonicalName(address);
}
