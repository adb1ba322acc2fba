import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../support/processes.js';
import { startService } from '../support/service.js';
import { ToolSession } from './coding-tools.js';
import { read, snapshot, Workbench, write } from './workbench.js';

let service;
let bench;
beforeAll(async () => {
  service = await startService();
  bench = new Workbench(service.url);
});

const newRepository = () => bench.repository({ 'held.ts': 'one\n', 'free.ts': 'two\n' });

/** Wires the repository up, and has `peer` hold held.ts and new/. */
async function guard(root) {
  await bench.ok(root, 'init claude gemini');
  const project = service.in(JSON.parse(read(root, '.agent-mail.json')).repo);
  await project.post('session/start', { agent_name: 'peer' });
  await project.reserve('peer', ['held.ts', 'new/']);
  return project;
}

const stopped = (path) => ({ code: 1, stderr: expect.stringContaining(`${path} is held by peer`) });

test('both ends of a rename count, as do a deletion and the last of many files', async () => {
  const root = newRepository();
  await guard(root);
  write(root, Object.fromEntries(range(1100).map((n) => [`many/${n}.ts`, ''])));
  write(root, { 'new/z.ts': '', '!odd.ts': '' });
  for (const [change, path] of [
    ['git mv held.ts moved.ts', 'held.ts'],
    ['git mv free.ts new/free.ts', 'new/free.ts'],
    ['git rm held.ts', 'held.ts'],
    ['git add many new ./!odd.ts', 'new/z.ts'],
  ]) {
    expect(await bench.shell(root, `${change} && git commit -m x`)).toMatchObject(stopped(path));
    bench.git(root, 'reset', '--hard');
  }
  write(root, { 'held.ts': 'changed' });
  expect(await bench.shell(root, 'git commit -am x')).toMatchObject(stopped('held.ts'));
});

test("concluding a merge is not stopped by the holder's own merged work", async () => {
  const root = newRepository();
  await guard(root);
  bench.git(root, 'switch', '-c', 'theirs');
  expect((await bench.commit(root, 'held.ts', { AGENT_MAIL_AGENT: 'PEER' })).code).toBe(0);
  bench.git(root, 'switch', 'main');
  bench.git(root, 'merge', '--no-ff', '--no-commit', 'theirs');
  expect((await bench.shell(root, 'git commit -m Merge')).code).toBe(0);
});

test('in a shared checkout each agent is told apart, and a person from both', async () => {
  const root = newRepository();
  await guard(root);
  const gemini = new ToolSession(bench, 'gemini', root);
  await gemini.start();
  await gemini.run('reserve free.ts');
  expect((await bench.commit(root, 'free.ts')).code).toBe(0);

  const claude = new ToolSession(bench, 'claude', root);
  await claude.start();
  expect((await gemini.commit('free.ts')).code).toBe(0);
  expect((await claude.commit('free.ts')).code).toBe(1);
  expect((await bench.commit(root, 'free.ts')).code).toBe(1);
});

const SH_HOOK = '#!/bin/sh\nset -e\necho ran > ran.txt\nexit ${VERDICT:-0}\n';
const NODE_HOOK = `#!/usr/bin/env node
require('fs').writeFileSync('ran.txt', '');
process.exit(Number(process.env.VERDICT ?? 0));
`;

test.each([
  ['a shell hook', { '.git/hooks/pre-commit': SH_HOOK }, ''],
  ['a hook in another language', { '.git/hooks/pre-commit': NODE_HOOK }, ''],
  ['core.hooksPath', { 'my hooks/pre-commit': SH_HOOK }, 'my hooks'],
  [
    'husky',
    {
      '.husky/_/pre-commit': '#!/bin/sh\nsh -e .husky/pre-commit\n',
      '.husky/pre-commit': SH_HOOK.replace(/.*\n/, ''),
    },
    '.husky/_',
  ],
])('it chains with %s, and --remove puts that back', async (_title, files, hooksPath) => {
  const root = newRepository();
  write(root, files);
  chmodSync(join(root, Object.keys(files)[0]), 0o755);
  if (hooksPath) bench.git(root, 'config', 'core.hooksPath', hooksPath);
  const before = snapshot(root);
  await guard(root);
  expect(await bench.ok(root, 'init')).toBe('Nothing to change.\n');

  expect(await bench.commit(root, 'held.ts')).toMatchObject(stopped('held.ts'));
  expect((await bench.commit(root, 'free.ts', { VERDICT: '1' })).code).toBe(1);
  expect((await bench.commit(root, 'free.ts')).code).toBe(0);
  expect(existsSync(join(root, 'ran.txt'))).toBe(true);

  await bench.ok(root, 'init --remove');
  const after = snapshot(root);
  expect(after).toEqual({ ...before, 'free.ts': after['free.ts'], 'ran.txt': after['ran.txt'] });
});

test('a hook that was switched off stays off, and an uninstalled agent-mail stops nothing', async () => {
  const root = newRepository();
  write(root, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  await guard(root);
  expect((await bench.commit(root, 'free.ts')).code).toBe(0);
  expect((await bench.commit(root, 'held.ts')).code).toBe(1);
  expect((await bench.commit(root, 'held.ts', { PATH: bench.pathWithoutAgentMail })).code).toBe(0);
});
