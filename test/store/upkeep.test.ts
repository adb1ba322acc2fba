import { randomBytes } from 'node:crypto';
import { createService } from '../../src/api/create-service.js';
import { readSettings } from '../../src/core/settings.js';
import { Database } from '../../src/store/database.js';
import { UpkeepScheduler } from '../../src/store/embedded/upkeep.scheduler.js';
import { Client } from '../support/client.js';
import { range } from '../support/processes.js';
import { dataFolder } from '../support/service.js';

const hash = () => randomBytes(6).toString('hex');

function report(project, checkout, count) {
  const hunks = () =>
    range(3).map((at) => ({
      start: at * 9,
      removed: 1,
      new_start: at * 9,
      added: 1,
      hash: hash(),
    }));
  const files = range(count).map(() => ({
    path: `src/${hash()}.ts`,
    kind: 'edited',
    base: hash(),
    result: hash(),
    hunks: hunks(),
  }));
  const place = { host: 'h', checkout: `/w/${checkout}`, branch: 'b', target: 'main' };
  return project.post('changes/report', { ...place, base: hash(), files });
}

test('a steady load takes steady room, in large values and in the catalogue', async () => {
  const service = await createService(
    readSettings({ port: '0', logLevel: 'silent', dataDir: dataFolder() }, {}),
  );
  const bytesIn = async (condition) => {
    const text = `SELECT sum(pg_total_relation_size(oid))::bigint AS bytes FROM pg_class WHERE relkind = 'r' AND ${condition}`;
    return (await service.app.get(Database).rows({ text }))[0].bytes;
  };
  const sizes = [];
  try {
    const client = new Client(service.url);
    // These make the table too large to be vacuumed as a matter of course.
    for (const old of await Promise.all(range(20).map(() => client.newProject('api'))))
      await Promise.all(range(20).map((checkout) => report(old, checkout, 4)));
    const [project, verified] = [await client.newProject('api'), await client.newProject('api')];
    for (let round = 0; round < 10; round++) {
      for (const index of range(30)) await report(project, index % 5, 600);
      for (let times = 0; times < 3; times++) await verified.post('admin/verify');
      await service.app.get(UpkeepScheduler).tick();
      sizes.push([
        await bytesIn(`relname = 'change_reports'`),
        await bytesIn(`relnamespace = 'pg_catalog'::regnamespace`),
      ]);
    }
  } finally {
    await service.stop();
  }
  const growthOf = (part) =>
    sizes[9][part] / Math.max(...sizes.slice(0, 5).map((each) => each[part]));
  expect(growthOf(0)).toBeLessThan(1.3);
  expect(growthOf(1)).toBeLessThan(1.1);
}, 180_000);
