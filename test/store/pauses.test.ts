import { heardSilence, stillHearing } from '../../src/agents/hearing.rules.js';
import { eventually, sleep } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';

test.each([
  ['no pause', [1, 2, 3, 4], 4, 4],
  ['a pause within the silence', [1, 2, 102, 103], 103, 3],
  ['a pause before the silence', [100, 101, 102, 103], 2, 2],
  ['two pauses', [1, 51, 52, 152, 153], 153, 3],
  ['a last call in the pause, to another instance', [100, 101], 50, 1],
  ['a clock that was set back', [1, 2, -50, -49], 1, 1],
])('silence counts while the service could hear: %s', (_case, ticks, silent, heard) => {
  const hearing = ticks.reduce((before, at) => stillHearing(before, at * 1000), {
    lastAt: 0,
    gaps: [],
  });
  expect(heardSilence(hearing, silent * 1000)).toBe(heard * 1000);
});

describeOnBothStorages('a working agent', (newStorage) => {
  const ABSENCES = {
    async paused(service) {
      service.program.signal('SIGSTOP');
      await sleep(12_000);
      service.program.signal('SIGCONT');
      return service;
    },
    async stopped(service, settings) {
      await service.program.stop('SIGTERM');
      await sleep(12_000);
      return startService(settings);
    },
  };

  it.each(Object.keys(ABSENCES))(
    'loses neither its task nor its files while the service is %s',
    async (absence) => {
      const { settings } = await newStorage();
      const before = await startService(settings);
      let project = await before.newProject('lead');
      const { id } = await project.createTask('lead', 'Work');
      await project.post('session/start', { agent_name: 'worker', idle_timeout_seconds: 10 });
      await project.post('session/start', { agent_name: 'gone', idle_timeout_seconds: 3 });
      await project.claim('worker');
      await project.post('session/activity', { agent_name: 'worker', activity: 'working' });
      await project.reserve('worker', ['own.ts', 'wanted.ts'], { ttl_seconds: 10 });
      await project.reserve('lead', 'rested.ts', { ttl_seconds: 10 });
      await project.reserve('lead', 'wanted.ts', { queue: true });

      const after = await ABSENCES[absence](before, settings);
      project = project.via(after);
      await eventually(async () => (await project.get('agents/gone')).agent.status === 'ended');
      expect((await project.finish('worker', id)).task.state).toBe('done');
      expect(await project.reservations()).toEqual(['lead wanted.ts', 'worker own.ts']);
      expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
      await after.program.stop();
    },
  );

  it('is not timed out for a pause that a restart has made the service forget', async () => {
    const { settings } = await newStorage();
    const before = await startService(settings);
    const project = await before.newProject('lead');
    await project.post('session/start', { agent_name: 'worker', idle_timeout_seconds: 10 });
    await project.post('session/start', { agent_name: 'gone', idle_timeout_seconds: 6 });
    await ABSENCES.paused(before);
    await project.send('lead', 'lead');
    await before.program.stop('SIGTERM');
    const after = await startService(settings);
    const statusOf = async (name) => (await project.via(after).get(`agents/${name}`)).agent.status;
    await eventually(async () => (await statusOf('gone')) === 'ended');
    expect(await statusOf('worker')).toBe('active');
    await after.program.stop();
  });
});
