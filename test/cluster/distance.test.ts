import { ROUND_TRIPS, statementsOfRelease, statementsOfSend } from '../support/distance.js';
import { startFarDatabase } from '../support/far-database.js';
import { startPostgres } from '../support/postgres.js';
import { startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

/** Work that outlasts a step is counted twice, so a busy machine is given ever longer ones. */
const STEPS_MS = [40, 80, 160, 160, 320, 320, 640];

describeOnPostgres('a database far away', () => {
  let postgres;
  let far;
  let service;
  beforeAll(async () => {
    postgres = await startPostgres();
    far = await startFarDatabase(postgres.url);
    service = await startService({ DATABASE_URL: far.url, ADMIN_TOKEN: 'admin' });
  });
  afterAll(() => far.close());

  it.each(ROUND_TRIPS)('%s: at most %i round trips', async (_name, most, measure) => {
    // A count can only be too high, so the lowest is the true one.
    let fewest = Infinity;
    for (const step of STEPS_MS) {
      far.stepEvery(step);
      fewest = Math.min(fewest, await measure(service, far, postgres.url));
      if (fewest <= most) break;
    }
    expect(fewest).toBeGreaterThan(0);
    expect(fewest).toBeLessThanOrEqual(most);
  });

  it.each([
    ['a release with 200 waiters, as with 5', statementsOfRelease, 200, 5],
    ['a send with 100 streams, as with 1', statementsOfSend, 100, 1],
  ])('runs about as many statements for %s', async (_name, statementsOf, many, few) => {
    // The other tests' projects have deadlines, which would be counted.
    const relay = await startFarDatabase(await postgres.createDatabase());
    const alone = await startService({ DATABASE_URL: relay.url });
    const counts = [await statementsOf(alone, relay, few), await statementsOf(alone, relay, many)];
    // On a busy machine the next holder's notice can fall within the count, which is then too high.
    for (let tries = 0; tries < 2 && counts[1] > 1.5 * counts[0]; tries++)
      counts[1] = await statementsOf(alone, relay, many);
    await alone.program.stop();
    relay.close();
    expect(counts[0]).toBeGreaterThan(5);
    expect(counts[1]).toBeLessThanOrEqual(1.5 * counts[0]);
  });
});
