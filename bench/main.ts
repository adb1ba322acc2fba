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
import { CHECK_SECONDS } from './team-day/plan.js';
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

const DEFAULTS = {
  messages: '1000000',
  minutes: '10',
  seeds: '1,2,3',
  agents: '3,30',
  checks: 'short,long',
  pace: '1',
};
const OPTIONAL = { tasks: '<count>', record: '<folder>' };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(
    Object.keys({ ...DEFAULTS, ...OPTIONAL }).map((name) => [name, { type: 'string' }]),
  ),
});
const { record, checks, seeds, agents, ...counts } = { ...DEFAULTS, ...values };
const numbers = {
  ...Object.fromEntries(Object.entries(counts).map(([name, text]) => [name, Number(text)])),
  seeds: seeds.split(',').map(Number),
  agents: agents.split(',').map(Number),
};
const options = { ...numbers, record, checks: checks.split(',') };
if (
  positionals.some((name) => !(name in PARTS)) ||
  options.checks.some((name) => !(name in CHECK_SECONDS)) ||
  !Object.values(numbers)
    .flat()
    .every((size) => size > 0)
) {
  const flags = Object.entries({ ...DEFAULTS, ...OPTIONAL }).map(
    ([name, value]) => `--${name} ${value}`,
  );
  console.error(`Usage: npm run bench -- [${[...Object.keys(PARTS), ...flags].join('] [')}]`);
  process.exit(2);
}

let stopping;
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => (stopping ??= cleanUp().finally(() => process.exit(130))));

let version;
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  progress(`Measuring ${name}`);
  try {
    const postgres = await startPostgres();
    [{ server_version: version }] = await query(postgres.url, 'SHOW server_version');
    await PARTS[name](postgres, options);
  } finally {
    await (stopping ?? cleanUp());
  }
}
printTable();
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}, PostgreSQL ${version}`,
);
