import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { query, startPostgres } from '../test/support/postgres.js';
import { cleanUp } from '../test/support/processes.js';
import { ageing } from './ageing.js';
import { changes } from './changes.js';
import { distance } from './distance.js';
import { embedded } from './embedded.js';
import { reservations } from './reservations.js';
import { history } from './history.js';
import { hooks } from './hooks.js';
import { landing } from './landing.js';
import { limits } from './limits.js';
import { printTable, progress } from './report.js';
import { sends, waiting } from './sends.js';
import { tasks } from './tasks.js';
import { teamDay } from './team-day/team-day.js';
import { text } from './text.js';
import { undoing } from './undoing.js';

const PARTS = {
  sends,
  distance,
  waiting,
  reservations,
  tasks,
  history,
  hooks,
  changes,
  landing,
  text,
  limits,
  ageing,
  undoing,
  embedded,
  'team-day': teamDay,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    messages: { type: 'string', default: '1000000' },
    minutes: { type: 'string', default: '10' },
    tasks: { type: 'string', default: '300' },
    seed: { type: 'string', default: '1' },
    record: { type: 'string' },
  },
});
const { record, ...counts } = values;
const sizes = Object.fromEntries(
  Object.entries(counts).map(([name, text]) => [name, Number(text)]),
);
if (
  positionals.some((name) => !(name in PARTS)) ||
  !Object.values(sizes).every((size) => size > 0)
) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(PARTS).join('] [')}] [--messages 1000000] [--minutes 10] [--tasks 300] [--seed 1] [--record <file>]`,
  );
  process.exit(2);
}

let version;
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  progress(`Measuring ${name}`);
  try {
    const postgres = await startPostgres();
    [{ server_version: version }] = await query(postgres.url, 'SHOW server_version');
    await PARTS[name](postgres, { ...sizes, record });
  } finally {
    await cleanUp();
  }
}
printTable();
console.log(
  `\n${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}, PostgreSQL ${version}`,
);
