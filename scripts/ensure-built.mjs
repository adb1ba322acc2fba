// Installs and builds only what is missing or stale, so that `npm start` is enough in a fresh clone.
// It runs before any dependency is installed.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  // Unlike `npm ci`, this does not empty node_modules under a service that runs from it.
  run('npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}

const inputs = ['package-lock.json', ...['src', 'migrations', 'scripts'].flatMap(filesIn)];
// The build writes this file last.
const builtAt = changedAt('dist/operations.json');
if (inputs.some((path) => changedAt(path) > builtAt)) run('npm run --silent build');
