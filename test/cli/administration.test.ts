import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/processes.js';
import { dataFolder, startService } from '../support/service.js';
import { read, Workbench, write } from './workbench.js';

const ADMIN_TOKEN = 'an-admin-token-that-is-long-enough';
const asAdmin = { env: { AGENT_MAIL_TOKEN: ADMIN_TOKEN } };

let service;
let other;
const DATA_DIR = dataFolder();
beforeAll(async () => {
  [service, other] = await Promise.all([startService({ ADMIN_TOKEN }), startService({ DATA_DIR })]);
});

test('a token is made, stored for this user alone, used and revoked', async () => {
  const bench = new Workbench(service.url);
  const root = bench.repository();
  await bench.ok(root, 'init');
  await bench.ok(root, 'start --as alice', asAdmin);
  expect((await bench.cli(root, 'agents')).stderr).toContain('agent-mail login');
  expect((await bench.cli(root, 'doctor')).stdout).toMatch(/access +problem/);
  expect((await bench.cli(root, 'login', { input: 'wrong' })).code).toBe(1);

  const token = await bench.ok(root, 'token create --project . --label laptop', asAdmin);
  const stored = await bench.ok(root, 'login', { input: `\ufeff${token.trim()}\r\n` });
  expect(statSync(/stored in (.*)\.$/m.exec(stored)[1]).mode & 0o777).toBe(0o600);
  expect(await bench.ok(root, 'start --as bob', { env: { AGENT_MAIL_URL: '' } })).toContain(
    'alice',
  );
  expect(await bench.ok(root, 'doctor')).toMatch(/access +ok +the token is accepted/);
  expect(await bench.ok(root, `doctor --url ${other.url}`)).toContain('no token is needed');

  expect(await bench.ok(root, 'token list', asAdmin)).toMatch(/1 +write +my-项目-\w+ +- +laptop/);
  await bench.ok(root, 'token revoke 1', asAdmin);
  await eventually(async () => (await bench.cli(root, 'agents')).code === 1);
  await bench.ok(root, 'logout');
  expect(read(/stored in (.*)\.$/m.exec(stored)[1], '')).not.toContain(token.trim());
});

test('a project is verified, rebuilt, exported and imported elsewhere', async () => {
  const bench = new Workbench(service.url, asAdmin.env);
  const root = bench.repository();
  const project = service.in(root);
  await project.post('session/start', { agent_name: 'alice' });
  await project.send('alice', ['alice'], { subject: '备份' });
  const { length } = await project.events();
  expect(await bench.ok(root, 'verify')).toBe('The read models match the log.\n');
  expect(await bench.ok(root, 'rebuild')).toBe(`Replayed ${length} events.\n`);
  expect(await bench.ok(root, 'export log.jsonl')).toBe(
    `Exported ${length} events to log.jsonl.\n`,
  );
  expect(await bench.ok(root, 'export')).toBe(read(root, 'log.jsonl'));
  expect((await bench.cli(root, ['export', join('no', 'such.jsonl')])).stderr).toContain('ENOENT');
  expect(readdirSync(root).sort()).toEqual(['.git', 'README.md', 'log.jsonl']);

  const elsewhere = { env: { AGENT_MAIL_URL: other.url, AGENT_MAIL_TOKEN: '' } };
  write(root, { 'cut.jsonl': read(root, 'log.jsonl').replace(/.*\n$/, '') });
  expect((await bench.cli(root, 'import cut.jsonl', elsewhere)).code).toBe(1);
  expect((await bench.cli(root, 'import missing.jsonl', elsewhere)).code).toBe(2);
  expect(await bench.ok(root, 'import log.jsonl', elsewhere)).toBe(`Imported ${length} events.\n`);
  expect(await other.in(root).events()).toEqual(await project.events());
});

test('watch follows the log across a restart, missing and repeating nothing', async () => {
  const bench = new Workbench(other.url);
  const project = await other.newProject('alice');
  const watch = bench.launch(bench.home, `watch --project ${project.path} --json`);
  await eventually(() => watch.stderr.includes('Watching'));
  watch.signal('SIGSTOP');
  await other.program.stop('SIGTERM');
  other = await startService({ DATA_DIR, PORT: other.port });
  await project.send('alice', ['alice'], { subject: 'while away' });
  watch.signal('SIGCONT');
  await eventually(() => watch.stdout.includes('while away'));
  await project.send('alice', ['alice'], { subject: 'live' });
  await eventually(() => watch.stdout.includes('"live"'));
  const printed = watch.stdout.trim().split('\n');
  expect(printed.map((line) => JSON.parse(line))).toEqual(await project.events('message.sent'));
});
