import { parseArgs } from 'node:util';
import { cleanUp } from '../support/processes.js';
import { runChaos } from './run.js';

const { values } = parseArgs({
  options: {
    seconds: { type: 'string', default: '60' },
    seed: { type: 'string', default: '1' },
    embedded: { type: 'boolean', default: false },
  },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds > 0) || !Number.isInteger(seed)) {
  console.error('Usage: npm run chaos -- [--seconds 60] [--seed 1] [--embedded]');
  process.exit(2);
}

const startedAt = Date.now();
const onFault = (fault) =>
  console.error(`${Math.round((Date.now() - startedAt) / 1000)} s: ${fault}`);
try {
  const { faults, confirmed, retries, breaches } = await runChaos({
    seconds,
    seed,
    embedded: values.embedded,
    onFault,
  });
  console.log(`${faults} faults, ${confirmed} confirmed writes, ${retries} retries`);
  for (const [kind, found] of Object.entries(breaches))
    console.log(`${found.length} ${kind}`, ...(found.length > 0 ? [found.slice(0, 5)] : []));
  process.exitCode = Number(Object.values(breaches).flat().length > 0);
} finally {
  await cleanUp();
}
