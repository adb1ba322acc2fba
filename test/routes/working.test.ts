import { outcomeOf } from '../support/client.js';
import { eventually } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('an agent that says what it is doing', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('api', 'web', 'docs')));

  const say = (agent_name, activity) => project.post('session/activity', { agent_name, activity });
  const activityOf = async (name) => (await project.get(`agents/${name}`)).agent.activity;
  const subjectsOf = async (name) =>
    (await project.inbox(name, { status: 'all' })).messages.map(({ subject }) => subject);

  it('has that in its record until its session ends, and is not started again by it', async () => {
    expect(await activityOf('api')).toBeUndefined();
    for (const activity of ['working', 'at_prompt', 'wakeable']) {
      await say('API', activity);
      expect(await activityOf('api')).toBe(activity);
    }
    await project.post('session/end', { agent_name: 'api' });
    const { agent } = await say('api', 'working');
    expect([agent.status, agent.activity]).toEqual(['ended', undefined]);
  });

  it('is refused for an unknown agent or activity', async () => {
    const outcome = async (agent_name, activity) =>
      outcomeOf(await project.tryPost('session/activity', { agent_name, activity }));
    expect(await outcome('nobody', 'working')).toBe('404 unknown_agent');
    expect(await outcome('api', 'asleep')).toBe('400 invalid_request');
  });

  it('keeps its reservations while it works, and only then', async () => {
    await say('api', 'working');
    await say('web', 'wakeable');
    for (const name of ['api', 'web', 'docs'])
      await project.reserve(name, `${name}.ts`, { ttl_seconds: 4 });
    await eventually(async () => (await project.events('reservation.renewed')).length >= 2);
    await eventually(async () => (await project.reservations()).length === 1);
    expect(await project.reservations()).toEqual(['api api.ts']);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

    await say('api', 'at_prompt');
    await eventually(async () => (await project.reservations()).length === 0);
  });

  it('loses only the reservation that someone waits for, and is told once', async () => {
    await say('api', 'working');
    await project.reserve('api', ['wanted.ts', 'other.ts'], { ttl_seconds: 5 });
    await project.reserve('web', 'wanted.ts', { wait: 60 });
    await eventually(async () => (await subjectsOf('api')).length === 2);
    expect(await project.reservations()).toEqual(['api other.ts', 'web wanted.ts']);
    expect(await subjectsOf('api')).toEqual([
      'Reservation expired: wanted.ts',
      'web waits for your reservation: wanted.ts',
    ]);
  });

  it('is not told again when the same agent waits again', async () => {
    await say('api', 'at_prompt');
    await project.reserve('api', 'a.ts');
    for (const name of ['web', 'web', 'docs'])
      expect((await project.tryReserve(name, 'a.ts', { wait: 3 })).status).toBe(409);
    expect((await subjectsOf('api')).sort()).toEqual([
      'docs waits for your reservation: a.ts',
      'web waits for your reservation: a.ts',
    ]);
  });

  it('is not the only kind of holder that is told of a waiter', async () => {
    await project.reserve('api', 'a.ts');
    await project.reserve('web', 'a.ts', { queue: true });
    await eventually(async () => (await subjectsOf('api')).length > 0);
    expect(await subjectsOf('api')).toEqual(['web waits for your reservation: a.ts']);
  });
});
