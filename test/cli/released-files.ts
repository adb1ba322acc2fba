import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { write } from './workbench.js';

/** What `init` wrote for all its clients: in format 1, where a Node hook was in place, or in format 2. */
export const filesOfRelease = (format) =>
  JSON.parse(readFileSync(`test/fixtures/init-v${format}.json`, 'utf8'));

export function writeReleasedFiles(format, root, repo) {
  const files = filesOfRelease(format);
  write(root, { ...files, '.agent-mail.json': JSON.stringify({ repo }) });
  for (const name of Object.keys(files))
    if (name.startsWith('.git/hooks/')) chmodSync(join(root, name), 0o755);
}
