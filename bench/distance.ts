import { answerOf } from '../test/support/client.js';
import {
  lineOf,
  ROUND_TRIPS,
  statementsAtRest,
  statementsOfRelease,
  statementsOfSend,
} from '../test/support/distance.js';
import { startFarDatabase } from '../test/support/far-database.js';
import { startService } from '../test/support/service.js';
import { interleave, millisecondsOf } from './load.js';
import { report, reportRatio } from './report.js';

const DELAY_MS = 80;

async function passDownTheLine(service, far) {
  const { project, names, turns } = await lineOf(service, 20);
  const passOn = async (name, index) => {
    answerOf(await turns[index]);
    await project.release(name);
  };
  const milliseconds = await far.whileFar(() =>
    millisecondsOf(() => Promise.all([project.release('holder'), ...names.map(passOn)])),
  );
  report(
    '20 agents in line each take a file and release it',
    '',
    `${(milliseconds / 1000).toFixed(1)} s`,
  );
}

async function atRest(postgres) {
  const far = await startFarDatabase(await postgres.createDatabase());
  const service = await startService({ DATABASE_URL: far.url, ADMIN_TOKEN: 'admin' });
  const count = await statementsAtRest(service, far, 100, 30);
  report('Statements of an idle service in 30 seconds, with 100 abandoned projects', '≤ 10', count);
  await service.program.stop();
  far.close();
}

export async function distance(postgres) {
  await atRest(postgres);
  const far = await startFarDatabase(postgres.url, DELAY_MS);
  const service = await startService({ DATABASE_URL: far.url, ADMIN_TOKEN: 'admin' });
  for (const [name, most, measure] of ROUND_TRIPS) {
    const [trips] = await interleave(3, () => measure(service, far, postgres.url));
    // The rest of a round trip is the work itself.
    report(
      `Round trips: ${name}`,
      `≤ ${most}`,
      Math.floor(trips),
      `${Math.round(trips * DELAY_MS)} ms`,
    );
  }
  await passDownTheLine(service, far);
  await service.program.stop();
  far.close();
  await statements(postgres);
}

/** In a database of its own, as the tasks of other projects have an upkeep too. */
async function statements(postgres) {
  const far = await startFarDatabase(await postgres.createDatabase(), DELAY_MS);
  const service = await startService({ DATABASE_URL: far.url });
  for (const [measure, statementsOf, many, few] of [
    ['Statements for a release with 1,000 waiters, against 10', statementsOfRelease, 1000, 10],
    ['Statements for a send with 100 open streams, against 1', statementsOfSend, 100, 1],
  ]) {
    const counts = [await statementsOf(service, far, many), await statementsOf(service, far, few)];
    reportRatio(measure, '≤ 1.5×', counts, 'statements');
  }
  far.close();
}
