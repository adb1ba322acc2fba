import { chmodSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../../src/cli/system/disk.js';
import { cleanEnv, eventually, launch, processesWith, tempFolder } from '../support/processes.js';

const SMALL = '--agents 3 --checks short --seeds 1 --tasks 6'.split(' ');

function startDay(pace) {
  const TMPDIR = tempFolder();
  // PostgreSQL runs as another user.
  chmodSync(TMPDIR, 0o755);
  const args = ['--import', 'tsx', 'bench/main.ts', 'team-day', ...SMALL, '--pace', pace];
  const env = cleanEnv({ TMPDIR, TSX_DISABLE_CACHE: '1' });
  return { TMPDIR, day: launch(process.execPath, args, { env, stopSignal: 'SIGINT' }) };
}

/** Those that work in the folder, or name it. */
function processesIn(folder) {
  const worksThere = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  };
  return [...readdirSync('/proc').filter(worksThere), ...processesWith(folder)];
}

test("a small team's day lands all on a green main with no person, and exits 1 as it misses the time", async () => {
  const { day } = startDay('0.02');
  expect([await day.exited, day.output]).toEqual([1, expect.stringContaining('×, missed')]);
  expect(day.stdout).toContain('| Seconds for which main was red | 0 | 0 |');
  expect(day.stdout).toContain('| Steps that needed a person | 0 | 0 |');
}, 400_000);

test('Ctrl-C leaves no process and no file of it', async () => {
  const { TMPDIR, day } = startDay('0.05');
  // A watcher has only its session's id in its command line.
  const sessionIds = () =>
    readdirSync(TMPDIR)
      .flatMap((home) => entriesOf(join(TMPDIR, home, '.cache/agent-mail/sessions')))
      .map((name) => Buffer.from(name, 'hex').toString());
  await eventually(() => sessionIds().flatMap(processesWith).length >= 3, 200_000);
  const ids = sessionIds();
  expect(await day.stop()).toBe(130);
  await eventually(
    () => [...processesIn(TMPDIR), ...ids.flatMap(processesWith)].length === 0,
    5000,
  );
  expect(readdirSync(TMPDIR)).toEqual([]);
}, 400_000);
