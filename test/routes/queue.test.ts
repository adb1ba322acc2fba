import { outcomeOf } from '../support/client.js';
import { eventually, range, sleep } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('a queued reserve', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('holder', 'first', 'second');
    await project.reserve('holder', 'a.ts');
  });

  const queue = (name, paths = 'a.ts', more = {}) =>
    project.tryReserve(name, paths, { queue: true, ...more });
  const line = async () =>
    (await project.get('files/waiters')).waiters.map(({ agent_name }) => agent_name);
  const untilHeld = (held) => eventually(async () => (await project.reservations()).includes(held));
  const untilMailed = (name) => eventually(async () => (await project.inbox(name)).messages[0]);

  it('keeps its place when repeated, goes ahead of later waiters, and is told of its grant', async () => {
    expect((await queue('first')).body).toMatchObject({
      reservations: [],
      queued: true,
      conflicts: [{ path: 'a.ts' }],
    });
    const later = project.reserve('second', 'a.ts', { wait: 60 });
    await eventually(async () => (await line()).length === 2);
    await queue('first', './A.ts', { reason: 'Again', ttl_seconds: 600, wait: 1 });
    expect(await line()).toEqual(['first', 'second']);
    await project.release('holder');
    expect(outcomeOf(await project.tryReserve('holder', 'a.ts'))).toBe('409 reservation_conflict');
    expect(await untilMailed('first')).toMatchObject({
      importance: 'high',
      subject: 'What you queued for is yours: a.ts',
    });
    const [held] = (await project.get('files/reservations')).reservations;
    expect([held.reason, Date.parse(held.expires_at) - Date.parse(held.created_at)]).toEqual([
      'Again',
      600_000,
    ]);
    await project.release('first');
    expect(await later).toHaveLength(1);
  });

  it('after a wait keeps the place that it took when it began', async () => {
    const waiting = queue('first', 'a.ts', { wait: 2 });
    await eventually(async () => (await line()).length === 1);
    await queue('second');
    expect((await waiting).body.queued).toBe(true);
    // Longer than the lease of a call.
    await sleep(6000);
    expect(await line()).toEqual(['first', 'second']);
  });

  it('of free paths is an ordinary one', async () => {
    expect((await queue('first', 'b.ts')).body).toEqual({
      reservations: [expect.any(Object)],
      unread: 0,
    });
  });

  it('gets paths whose reservation runs out', async () => {
    await project.post('files/renew', { agent_name: 'holder', ttl_seconds: 1 });
    await queue('first');
    await untilHeld('first a.ts');
  });

  it.each([
    ['a release of all', 'files/release', {}],
    ['a release of one of its paths', 'files/release', { paths: 'src' }],
    ['the end of its session', 'session/end', {}],
  ])('leaves the line with %s', async (_, route, input) => {
    await queue('first', ['a.ts', 'src/']);
    await queue('second');
    const answer = await project.post(route, { agent_name: 'first', ...input });
    if (route === 'files/release')
      expect(answer).toMatchObject({ not_held: [], unqueued: ['a.ts', 'src/'] });
    await project.release('holder');
    await untilHeld('second a.ts');
    expect(await project.subjects('first')).toEqual([]);
  });

  it('leaves the line after ttl_seconds, and is told', async () => {
    await queue('first', 'a.ts', { ttl_seconds: 1 });
    expect((await untilMailed('first')).subject).toBe('You are no longer queued for: a.ts');
    await project.release('holder');
    expect(await project.reserve('second', 'a.ts')).toHaveLength(1);
  });

  it('is refused if it would close a cycle, and told if one forms later', async () => {
    await project.reserve('first', 'b.ts');
    await project.reserve('second', 'c.ts');
    await queue('first');
    expect(outcomeOf(await queue('holder', 'b.ts'))).toBe('409 deadlock');
    await queue('holder', 'c.ts');
    await project.post('files/handoff', { agent_name: 'second', to: 'first', subject: 'Yours' });
    expect((await untilMailed('holder')).body_md).toContain(
      'holder waits for first, who waits for holder',
    );
    expect(await line()).toEqual(['first']);
  });

  it("is refused past an agent's limit", async () => {
    for (const index of range(50)) await queue('first', ['a.ts', `${index}.ts`]);
    expect((await queue('first')).body.detail).toContain('50 reserves queued');
    await project.release('first');
  });
});

describeOnBothStorages('the queue', (newStorage) => {
  it('outlives the instance that took it', async () => {
    const { settings } = await newStorage();
    const before = await startService(settings);
    const project = await before.newProject('holder', 'first');
    await project.reserve('holder', 'a.ts');
    await project.reserve('first', 'a.ts', { queue: true });
    await before.program.stop('SIGKILL');
    const after = await startService(settings);
    await project.via(after).release('holder');
    await eventually(async () => (await project.via(after).reservations()).includes('first a.ts'));
    expect(await project.via(after).subjects('first')).toHaveLength(1);
    await after.program.stop();
  });
});
