import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { AGENTS } from './corpus.js';
import { interleave, megabytesOf, sendRate } from './load.js';
import { progress, report, reportRatio } from './report.js';

const SAMPLES = 5;

function walMegabytes(folder) {
  const wal = join(folder, 'database', 'pg_wal');
  const sizes = readdirSync(wal).map(
    (name) => statSync(join(wal, name), { throwIfNoEntry: false })?.size ?? 0,
  );
  return Math.round(sizes.reduce((sum, size) => sum + size) / 1e6);
}

export async function embedded(postgres, { minutes }) {
  const DATA_DIR = tempFolder();
  const service = await startService({ DATA_DIR });
  const onServer = await startService({ DATABASE_URL: await postgres.createDatabase() });
  const projects = [await service.newProject(...AGENTS), await onServer.newProject(...AGENTS)];
  reportRatio(
    "The embedded database's sends, against PostgreSQL's",
    '≥ 0.4×',
    await interleave(7, ...projects.map((project) => () => sendRate([project], 64))),
    'a second',
  );

  const [memory, wal] = [[], []];
  while (memory.length < SAMPLES) {
    const rate = await sendRate([projects[0]], 64, (minutes * 60) / SAMPLES);
    memory.push(megabytesOf(service, 'VmRSS'));
    wal.push(walMegabytes(DATA_DIR));
    progress(`Still writing, at ${Math.round(rate)} a second`);
  }
  const [{ id: total }] = (await projects[0].get('mail/messages', { limit: 1 })).messages;
  report(
    `Its memory, at each fifth of ${minutes} minutes of writing`,
    'level',
    `${memory.join(', ')} MB`,
    `${total.toLocaleString('en')} messages`,
  );
  report('Its WAL, at the same times', 'level', `${wal.join(', ')} MB`);
}
