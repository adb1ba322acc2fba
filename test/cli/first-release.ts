import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { write } from './workbench.js';

/** What the first release's `init` wrote for all its clients, where a Node hook was in place. */
export const FIRST_RELEASE_FILES = JSON.parse(readFileSync('test/fixtures/init-v1.json', 'utf8'));

export function writeFirstReleaseFiles(root, repo) {
  write(root, { ...FIRST_RELEASE_FILES, '.agent-mail.json': JSON.stringify({ repo }) });
  for (const name of Object.keys(FIRST_RELEASE_FILES))
    if (name.startsWith('.git/hooks/')) chmodSync(join(root, name), 0o755);
}
