import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Workbench } from '../cli/workbench.js';
import { outcomeOf } from '../support/client.js';
import { eventually, freePort, range, tempFolder } from '../support/processes.js';
import { dataFolder, launchService, startService, untilHealthy } from '../support/service.js';

const LONG_NAME = 'd'.repeat(150);

function removeFiles(folder, ending = '') {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  for (const name of names) rmSync(join(folder, name), { recursive: true });
  return names;
}

async function refusalOf(DATA_DIR, nodeOptions) {
  const second = launchService({ DATA_DIR, PORT: 0 }, nodeOptions);
  await eventually(() => second.ended || second.output.includes('listening'), 60_000);
  await second.stop();
  return second.stderr;
}

/** Node's options for a system that does not list its sockets, as macOS does not. */
function withoutProc() {
  const file = join(tempFolder(), 'no-proc.cjs');
  writeFileSync(
    file,
    `const { promises } = require('fs');
     const { readFile } = promises;
     promises.readFile = (path, ...rest) => readFile(path === '/proc/net/unix' ? '/none' : path, ...rest);`,
  );
  return ['--require', file];
}

const sendSome = (project) => Promise.all(range(5).map(() => project.send('api', 'api')));
const mailOf = async (project) => (await project.events('message.sent')).length;

test('a folder with a long path has one owner, whatever is cleaned away, and opens after a crash', async () => {
  const DATA_DIR = dataFolder(LONG_NAME);
  const service = await startService({ DATA_DIR });
  const project = await service.newProject('api');
  await sendSome(project);
  expect(await refusalOf(DATA_DIR)).toContain('Another agent-mail process is using');
  expect(removeFiles(join(DATA_DIR, 'lock'), '.sock')).toHaveLength(1);
  expect(await refusalOf(DATA_DIR)).toContain('Another agent-mail process is using');
  expect(await refusalOf(DATA_DIR, withoutProc())).toMatch(/Cannot tell whether .*\.claim/);
  await sendSome(project);
  await service.program.stop('SIGKILL');
  const again = await startService({ DATA_DIR });
  expect(await mailOf(project.via(again))).toBe(10);
  await again.program.stop();
});

test('a claim from before the last boot is dead, though its socket was in the temporary folder', async () => {
  const DATA_DIR = dataFolder();
  const claim = join(DATA_DIR, 'lock', '0123456789ab.claim');
  writeFileSync(claim, join(tempFolder(), 'agent-mail-0123456789ab.sock'));
  utimesSync(claim, 1, 1);
  expect(await refusalOf(DATA_DIR, withoutProc())).toBe('');
});

test('an owner whose lock is removed takes it again, and confirms nothing while another has it', async () => {
  const DATA_DIR = dataFolder();
  const first = await startService({ DATA_DIR });
  const project = await first.newProject('api');
  await sendSome(project);
  rmSync(join(DATA_DIR, 'lock'), { recursive: true });
  await eventually(() => first.program.output.includes('its lock was removed'));
  await untilHealthy(first);
  expect(await refusalOf(DATA_DIR)).toContain('Another agent-mail process is using');

  first.program.signal('SIGSTOP');
  rmSync(join(DATA_DIR, 'lock'), { recursive: true });
  const second = await startService({ DATA_DIR });
  first.program.signal('SIGCONT');
  await sendSome(project.via(second));
  expect(outcomeOf(await project.trySend('api', 'api'))).toBe('503 unavailable');
  expect(await first.program.stop('SIGTERM')).toBe(0);
  await sendSome(project.via(second));
  await second.program.stop('SIGKILL');
  const third = await startService({ DATA_DIR });
  expect(await mailOf(project.via(third))).toBe(15);
  await third.program.stop();
}, 180_000);

test('down stops the service of a long home, after the temporary folder was cleaned', async () => {
  const [HOME, TMPDIR, port] = [join(tempFolder(), LONG_NAME), tempFolder(), await freePort()];
  mkdirSync(HOME);
  const bench = new Workbench('', { HOME, TMPDIR });
  const { background } = await bench.json(HOME, `up --port ${port}`);
  try {
    removeFiles(TMPDIR);
    expect(statSync(background.storage).mode & 0o077).toBe(0);
  } finally {
    expect(await bench.json(HOME, 'down')).toEqual({ stopped: true });
  }
  expect((await bench.cli(HOME, `status --url localhost:${port}`)).code).toBe(3);
});
