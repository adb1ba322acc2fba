import { outcomeOf } from '../support/client.js';
import { openStream } from '../support/event-stream.js';
import { exportOf } from '../support/exports.js';
import { sampleProject } from '../support/operations.js';
import { eventually, range } from '../support/processes.js';
import { startService, untilWaiting, warningsOf } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';
import { killHalfWay } from './kill-half-way.js';
import { tablesOfProject } from './tables.js';

describeOnBothStorages('deleting a project', (newStorage, isServer) => {
  it('ends its calls, streams and tokens everywhere, leaves no row, and frees its name', async () => {
    const { settings, sql } = await newStorage();
    const start = () => startService({ ...settings, ADMIN_TOKEN: 'admin' });
    const one = await start();
    const two = isServer ? await start() : one;
    const [project, other] = [await sampleProject(one), await sampleProject(one)];
    const far = project.via(two);
    const [own, unbound] = [await project.post('tokens'), await one.post('tokens')];
    await far.withToken(own.token).send('api', 'web', { idempotency_key: 'k', pin: true });
    await project.reserve('web', 'a.ts', { queue: true });
    await project.claim('api');
    await project.reserve('web', 'soon.ts', { ttl_seconds: 1 });
    const stream = await openStream(far);
    const waits = [
      far.tryGet('mail/inbox', { agent_name: 'gone', min_importance: 'urgent', wait: 300 }),
      far.tryGet('tasks', { ids: 1, wait: 300 }),
      far.tryReserve('gone', 'b.ts', { wait: 300 }),
      far.tryPost('tasks/claim', { agent_name: 'web', wait: 300 }),
    ];
    await untilWaiting(two, 5);

    for (const confirm of [other.path, undefined])
      expect(outcomeOf(await project.tryPost('admin/delete', { confirm }))).toBe(
        '400 invalid_request',
      );
    expect(await project.post('admin/delete', { confirm: `${project.path}/` })).toMatchObject({
      name: project.path,
    });
    expect(outcomeOf(await project.withToken(own.token).tryGet('projects'))).toBe(
      '401 unauthorized',
    );
    const late = [far.trySend('api', 'web'), far.tryGet('agents'), far.tryGet('admin/export')];
    expect((await Promise.all([...waits, ...late])).map(outcomeOf)).toEqual(
      Array(7).fill('404 unknown_project'),
    );
    expect(await stream.ended).toBe('closed');
    await untilWaiting(two, 0);

    expect((await far.post('session/start', { agent_name: 'api' })).project.created).toBe(true);
    expect((await project.send('api', 'api', { idempotency_key: 'k' })).id).toBe(1);
    expect(await other.withToken(unbound.token).reservations()).toEqual(['api a.ts', 'web b.ts']);
    expect((await other.post('admin/verify')).ok).toBe(true);
    await Promise.all([one, two].map(({ program }) => program.stop('SIGTERM')));
    expect([one, two].flatMap(warningsOf)).toEqual([]);
    expect(await tablesOfProject(sql, 1)).toEqual([]);
    expect(await tablesOfProject(sql, 2)).toContain('events');
  });

  it('is finished by the next start if it is killed half way', async () => {
    const storage = await newStorage();
    let service = await startService(storage.settings);
    const data = { agent_name: 'api', resumed: false };
    const starts = range(2500).map(() => ['session.started', data, new Date()]);
    await service.fetch('admin/import', {
      method: 'POST',
      body: [...exportOf('/big', starts)].join(''),
    });
    await service.program.stop('SIGTERM');

    await killHalfWay(storage, 'events', /Removed 1 row;/, (doomed) =>
      doomed.in('/big').post('admin/delete', { confirm: '/big' }),
    );
    expect(await tablesOfProject(storage.sql, 1)).toEqual(['deletions', 'events']);
    service = await startService(storage.settings);
    expect((await service.get('projects')).projects).toEqual([]);
    await eventually(() => service.program.stdout.includes('Removed a deleted project'));
    await service.program.stop('SIGTERM');
    expect(await tablesOfProject(storage.sql, 1)).toEqual([]);
  }, 180_000);
});
