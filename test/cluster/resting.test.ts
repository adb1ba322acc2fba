import { statementsAtRest } from '../support/distance.js';
import { startFarDatabase } from '../support/far-database.js';
import { newDatabase } from '../support/postgres.js';
import { eventually, sleep } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

describeOnPostgres('an instance at rest', () => {
  it.concurrent(
    'runs at most 10 statements in 30 seconds, with 100 abandoned projects',
    async () => {
      const far = await startFarDatabase(await newDatabase());
      const service = await startService({ DATABASE_URL: far.url, ADMIN_TOKEN: 'admin' });
      const count = await statementsAtRest(service, far, 100, 30);
      await service.program.stop();
      far.close();
      expect(count).toBeGreaterThan(0);
      expect(count).toBeLessThanOrEqual(10);
    },
  );

  it.concurrent('meets the deadlines of one that has died, with no notification', async () => {
    const settings = { DATABASE_URL: await newDatabase(), NOTIFICATIONS: false };
    const [resting, dying] = [await startService(settings), await startService(settings)];
    await sleep(11_000);
    const project = await dying.newProject('api', 'web');
    await project.post('session/start', { agent_name: 'silent', idle_timeout_seconds: 2 });
    await project.reserve('api', 'a.ts', { ttl_seconds: 2 });
    await project.reserve('web', 'a.ts', { queue: true });
    await project.createTask('web', 'Review', { to: 'api' });
    await dying.program.stop('SIGKILL');

    const there = project.via(resting);
    await eventually(async () => (await there.events('session.ended')).length === 1);
    await eventually(async () => (await there.reservations()).includes('web a.ts'));
    await eventually(async () =>
      (await there.subjects('api')).includes('A task is ready for you: Review'),
    );
    expect(await there.events('reservation.expired')).toHaveLength(1);
  });
});
