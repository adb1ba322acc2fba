// Installs the real clients, each into a folder of its own outside this package.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, PINNED } from './pinned.mjs';

for (const [client, { name, version, finish }] of Object.entries(PINNED)) {
  const folder = folderOf(client);
  const done = join(folder, 'installed');
  if (existsSync(done)) continue;
  console.log(`Installing ${name}@${version} in ${folder}`);
  mkdirSync(folder, { recursive: true });
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', '--prefix', folder, ...quietly, `${name}@${version}`], {
    stdio: 'inherit',
  });
  // It puts the binary for this platform in place, and downloads nothing.
  if (finish) execFileSync(process.execPath, [finish], { cwd: join(folder, 'node_modules', name) });
  writeFileSync(done, '');
}
