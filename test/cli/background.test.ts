import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { Client as McpClient } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { hasOwner } from '../../src/protocol/folder-lock.js';
import { VERSION } from '../../src/protocol/version.js';
import { Client } from '../support/client.js';
import { startPostgres } from '../support/postgres.js';
import { eventually, freePort, processesWith, range, tempFolder } from '../support/processes.js';
import { BIN, dataFolder, startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';
import { Scene } from './scene.js';
import { Workbench } from './workbench.js';

const machines = [];
afterEach(() => Promise.all(machines.splice(0).map((machine) => machine.run('down'))));

/** A user's machine, whose service has a port of its own. */
async function newMachine() {
  const port = await freePort();
  const service = new Client(`http://127.0.0.1:${port}`);
  const bench = new Workbench(`http://localhost:${port}`);
  bench.hooksAsProcesses = true;
  const file = join(bench.home, '.config/agent-mail/service.json');
  const log = join(bench.home, '.local/state/agent-mail/service.log');
  const machine = {
    port,
    service,
    bench,
    file,
    log,
    folder: dataFolder(),
    run: (words, options) => bench.cli(bench.home, words, options),
    up: (more = `--data-dir ${machine.folder}`) =>
      bench.json(bench.home, `up --port ${port} ${more}`),
    pids: () => processesWith(file),
    starts: () => readFileSync(log, 'utf8').match(/is listening|^agent-mail: /gm).length,
    async kill(signal = 'SIGKILL') {
      process.kill((await bench.json(bench.home, 'status')).background.pid, signal);
      // A dying process loses its command line before its port and its lock.
      await eventually(async () => machine.pids().length === 0 && !(await hasOwner(dirname(log))));
    },
  };
  machines.push(machine);
  return machine;
}

test('up starts it once and remembers how, and down keeps it down', async () => {
  const { bench, file, folder, log, pids, port, run, up } = await newMachine();
  const url = `http://localhost:${port}`;
  const first = await up();
  expect(first).toEqual({
    url,
    running: true,
    version: VERSION,
    database: 'embedded',
    background: { state: 'listening', pid: pids()[0], storage: folder, log },
  });
  for (const path of [file, log]) expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await bench.json(bench.home, 'up')).toEqual(first);
  expect((await run('status', { env: { AGENT_MAIL_URL: '' } })).stdout).toContain(
    `agent-mail ${VERSION} is running at ${url}, on the embedded database: ${folder}`,
  );
  await bench.ok(bench.home, 'start --project /shop');

  expect((await run('down')).stdout).toContain('It is down');
  expect((await run('projects')).code).toBe(3);
  expect(await run('status')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('stays down'),
  });
  expect(pids()).toEqual([]);
  await bench.ok(bench.home, 'up');
  expect((await run('projects')).stdout).toContain('/shop');
});

test('after down, clients and their token stay with the address that up had', async () => {
  const { bench, port, run, up } = await newMachine();
  await up();
  await run('down');
  const env = { AGENT_MAIL_URL: '', AGENT_MAIL_TOKEN: 'secret' };
  for (const words of ['projects', 'status']) {
    const { code, stdout, stderr } = await bench.cli(bench.home, words, { env });
    expect([code, stdout + stderr]).toEqual([3, expect.stringContaining(`localhost:${port} `)]);
  }
});

test("a session's watcher follows the service to another port", async () => {
  const { bench, run, service, up } = await newMachine();
  delete bench.env.AGENT_MAIL_URL;
  await up();
  const scene = new Scene(service, undefined, bench);
  await scene.wire();
  const session = await scene.started();
  const port = await freePort();
  await run(`up --port ${port}`);
  await session.fire('prompt');
  const project = scene.project.via({ url: `http://127.0.0.1:${port}` });
  await eventually(
    async () => (await project.get(`agents/${session.name}`)).agent.activity === 'working',
  );
  await session.fire('end');
});

test('ten hooks that race bring it back once, and each is answered by it', async () => {
  const { bench, kill, pids, run, service, starts, up } = await newMachine();
  await up();
  const scene = new Scene(service, undefined, bench);
  await scene.wire();
  await scene.hold('src/held.ts');
  await kill();
  expect((await run('status')).stdout).toContain('starts it again');
  expect(pids()).toEqual([]);

  // An agent's own variables must not decide which mailbox comes back.
  const env = { AGENT_MAIL_DATA_DIR: dataFolder(), AGENT_MAIL_PORT: String(await freePort()) };
  const answers = await Promise.all(
    range(10).map(() => scene.session('claude', env).edit('src/held.ts')),
  );
  expect(answers.map((answer) => answer.hookSpecificOutput.permissionDecision)).toEqual(
    Array(10).fill('deny'),
  );
  expect([pids().length, starts()]).toEqual([1, 2]);
});

test('a command, an import and an MCP call each bring it back, as after a shutdown', async () => {
  const { bench, kill, up } = await newMachine();
  await up();
  await bench.ok(bench.home, 'start --project /shop --as api');
  await kill('SIGTERM');
  const input = (await bench.ok(bench.home, 'export --project /shop')).replaceAll('/shop', '/copy');
  await kill();
  expect(await bench.ok(bench.home, 'import -', { input })).toContain('Imported');
  await kill();
  const client = new McpClient({ name: 'test', version: '1' });
  const args = [BIN, 'mcp', '--brief', '--project', '/copy'];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: bench.env }),
  );
  const { content } = await client.callTool({ name: 'list_agents', arguments: {} });
  await client.close();
  expect(content[0].text).toContain('api');
});

test('a backup command that meets it as it dies brings it back too', async () => {
  const { bench, kill, port, up } = await newMachine();
  await up();
  await bench.ok(bench.home, 'start --project /shop');
  const meetingItsEnd = async (words, options) => {
    await kill();
    const dying = createServer((socket) => {
      dying.close();
      socket.once('data', () => socket.resetAndDestroy());
    });
    await once(dying.listen(port, '127.0.0.1'), 'listening');
    return bench.ok(bench.home, words, options);
  };
  const input = (await meetingItsEnd('export --project /shop')).replaceAll('/shop', '/copy');
  expect(await meetingItsEnd('import -', { input })).toContain('Imported');
});

test('nothing starts a service without up, nor for another address, nor without its mail', async () => {
  const { bench, folder, kill, pids, run, service, up } = await newMachine();
  const scene = new Scene(service, undefined, bench);
  const { stderr } = await scene.cli('init claude');
  expect(stderr).toMatch(/does not answer.*no agent is protected.*`agent-mail up`/);
  await scene.session().fire('start');
  for (const words of ['agents', 'doctor', 'status']) expect((await scene.cli(words)).code).toBe(3);
  expect((await run('down')).stdout).toContain('Nothing');
  expect([pids(), existsSync(join(bench.home, '.local/share/agent-mail'))]).toEqual([[], false]);

  await up();
  await kill();
  const team = { env: { AGENT_MAIL_URL: `http://localhost:${await freePort()}` } };
  expect((await run('projects', team)).code).toBe(3);
  renameSync(join(folder, 'database'), join(bench.home, 'moved'));
  for (const words of ['projects', 'export --project /shop', 'import -'])
    expect((await run(words)).stderr).toContain(`${folder} is gone`);
  expect(pids()).toEqual([]);
});

test('other settings restart it, unless they do not work', async () => {
  const { bench, file, folder, pids, port, run, service } = await newMachine();
  const taken = await startService();
  expect((await run(`up --port ${taken.port}`)).stderr).toContain('that `up` did not start');
  expect(existsSync(file)).toBe(false);
  // A second try must not end on an empty local mailbox.
  const nowhere = `--database-url postgres://127.0.0.1:${await freePort()}/mail`;
  for (const words of [`up --port ${port} ${nowhere}`, 'up'])
    expect((await run(words)).code).toBe(3);
  expect(JSON.parse(readFileSync(file, 'utf8')).isUp).toBe(false);
  await bench.ok(bench.home, ['up', '--database-url', '', '--data-dir', folder]);
  expect(await run('up --port many')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('whole number'),
  });
  expect((await run(`up ${nowhere}`)).stderr).toMatch(/did not start[^]*earlier settings again/);
  expect((await service.fetch('projects')).status).toBe(200);

  const { stdout, stderr } = await run('up', { env: { AGENT_MAIL_ADMIN_TOKEN: 'secret-token' } });
  expect(stderr).toContain('agent-mail login');
  expect(stdout + readFileSync(`/proc/${pids()[0]}/cmdline`)).not.toContain('secret-token');
  expect((await service.fetch('projects')).status).toBe(401);
  await bench.ok(bench.home, ['up', '--admin-token', '']);
  expect((await service.fetch('projects')).status).toBe(200);
  await taken.program.stop();
});

test('ups and a down that come together take turns', async () => {
  const { pids, run, starts, up } = await newMachine();
  await Promise.all(range(3).map(() => up()));
  expect([pids().length, starts()]).toEqual([1, 1]);
  const failing = run(`up --database-url postgres://127.0.0.1:${await freePort()}/mail`);
  const [first] = pids();
  await eventually(() => !pids().includes(first));
  await run('down');
  await failing;
  expect([(await run('projects')).code, pids()]).toEqual([3, []]);
});

test('it comes back though the temporary folder that up had is gone', async () => {
  const { bench, folder, kill, port, run } = await newMachine();
  const TMPDIR = tempFolder();
  await bench.ok(bench.home, `up --port ${port} --data-dir ${folder}`, { env: { TMPDIR } });
  await bench.ok(bench.home, 'export --all all.jsonl');
  await bench.ok(bench.home, 'start --project /shop');
  await bench.ok(bench.home, 'export --project /shop one.jsonl');
  for (const name of ['all.jsonl', 'one.jsonl'])
    expect(statSync(join(bench.home, name)).mode & 0o777).toBe(0o600);
  await kill();
  rmSync(TMPDIR, { recursive: true });
  expect((await run('import all.jsonl')).code).toBe(0);
});

test('its log stays small, and goes on', async () => {
  const { log, service, up } = await newMachine();
  await up();
  appendFileSync(log, 'x'.repeat(6 * 2 ** 20));
  await eventually(() => statSync(log).size < 1000);
  await service.tryGet('agents');
  await eventually(() => /^\{.*Refused/.test(readFileSync(log, 'utf8')));
  expect(readFileSync(`${log}.1`, 'utf8')).toContain('is listening');
});

describeOnPostgres('on PostgreSQL', () => {
  it('hooks say why it cannot start, do not each try, and get it back with the database', async () => {
    const postgres = await startPostgres();
    const { bench, kill, run, service, starts, up } = await newMachine();
    const { background } = await up(`--database-url ${postgres.url.replace('@', ':pass@')}`);
    expect(background.storage).toBe(postgres.url.replace('postgres@', ''));
    const scene = new Scene(service, undefined, bench);
    await scene.wire();
    await kill();
    await postgres.crash();

    const sessions = range(3).map(() => scene.session());
    for (const session of sessions) await session.edit('a.ts');
    for (const { stderr } of sessions) expect(stderr).toMatch(/is not running.*database/);
    expect(starts()).toBeLessThan(4);
    expect((await run('status')).stdout).toContain('last start failed');
    await postgres.start();
    await eventually(async () => (await run('projects')).code === 0, 60_000);
  });
});
