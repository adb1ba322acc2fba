import { outcomeOf } from '../support/client.js';
import { eventually, range, sleep } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('reservations', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('api', 'web', 'db');
  });
  const handOff = (more) =>
    project.tryPost('files/handoff', { agent_name: 'api', to: 'web', subject: 'Yours', ...more });

  it('are all or nothing, and a refusal names the holder and a path in common', async () => {
    const [reservation] = await project.reserve('api', 'src/*/a.ts', { reason: 'Login' });
    const { body } = await project.tryReserve('web', ['docs/', 'src/b/*.ts']);
    expect(body).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/api holds.*Login/),
      conflicts: [
        {
          path: 'src/b/*.ts',
          example_path: 'src/b/a.ts',
          reservation,
          holder_last_active_at: expect.any(String),
        },
      ],
    });
    expect(await project.reservations()).toEqual(['api src/*/a.ts']);
  });

  it('go to one of twenty racing agents', async () => {
    const names = range(20).map((index) => `racer-${index}`);
    project = await service().newProject(...names);
    const tries = await Promise.all(
      names.map((name, index) =>
        project.tryReserve(name, ['src/a.ts', 'src/', '**/a.*'][index % 3]),
      ),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(409)]);
  });

  it('can be shared, and a shared one cannot become exclusive under another', async () => {
    for (const name of ['api', 'web']) await project.reserve(name, 'a.ts', { exclusive: false });
    expect(outcomeOf(await project.tryReserve('api', 'a.ts'))).toBe('409 reservation_conflict');
    await project.release('web');
    expect(await project.reserve('api', './A.ts')).toMatchObject([{ id: 1, exclusive: true }]);
  });

  it('are released and renewed by any spelling, and the rest explained', async () => {
    await project.reserve('api', ['src/a.ts', 'lib/']);
    const renewed = await project.post('files/renew', {
      agent_name: 'api',
      paths: 'lib/**',
      ttl_seconds: 7200,
    });
    expect(Date.parse(renewed.reservations[0].expires_at) - Date.now()).toBeGreaterThan(7_000_000);
    expect(await project.release('api', ['SRC\\a.ts', 'lib/x.ts'])).toMatchObject({
      released: [{ path: 'src/a.ts' }],
      not_held: [{ path: 'lib/x.ts', detail: expect.stringContaining('lib/') }],
    });
    expect(
      outcomeOf(await project.tryPost('files/release', { agent_name: 'api', paths: [] })),
    ).toBe('400 invalid_request');
    expect(await project.reservations()).toEqual(['api lib/']);
  });

  it('are checked without a trace, and never against oneself', async () => {
    await project.reserve('api', 'src/a.ts');
    const before = await project.events();
    const count = async (more) =>
      (await project.post('files/check', { paths: 'src/*.ts', ...more })).conflicts.length;
    expect([
      await count(),
      await count({ agent_name: 'API' }),
      await count({ literal: true }),
    ]).toEqual([1, 0, 0]);
    expect(await project.events()).toEqual(before);
  });

  it("of an edit keep their turn's scope through a renewal, and lose it when reserved or handed on", async () => {
    const paths = ['renewed.ts', 'reserved.ts', 'given.ts'];
    await project.reserve('api', paths, { turn_scope: 'checkout' });
    await project.post('files/renew', { agent_name: 'api', paths: 'renewed.ts' });
    await project.reserve('api', 'reserved.ts');
    await project.post('files/handoff', {
      agent_name: 'api',
      paths: 'given.ts',
      to: 'web',
      subject: 'Yours',
    });
    const { conflicts } = await project.post('files/check', { paths });
    const { reservations } = await project.get('files/reservations');
    for (const listed of [conflicts.map(({ reservation }) => reservation), reservations])
      expect(listed.map(({ turn_scope }) => turn_scope)).toEqual([
        'checkout',
        undefined,
        undefined,
      ]);
    const queued = await project.tryReserve('web', 'renewed.ts', {
      turn_scope: 'project',
      queue: true,
    });
    expect(queued.body.errors).toMatchObject([{ field: 'turn_scope' }]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('are checked as they stood a while ago', async () => {
    await project.reserve('api', ['kept.ts', 'released.ts', 'renewed.ts', 'given.ts', 'early.ts']);
    const change = (route, paths, more) =>
      project.post(`files/${route}`, { agent_name: 'api', paths, ...more });
    await change('release', 'early.ts');
    await sleep(50);
    const then = Date.now();
    await sleep(1000);
    await change('release', 'released.ts');
    await change('renew', 'renewed.ts', { ttl_seconds: 7200 });
    await change('handoff', 'given.ts', { to: 'web', subject: 'Yours' });
    await project.reserve('web', 'late.ts');
    const held = async (more) =>
      (await project.post('files/check', { paths: '*.ts', ...more })).conflicts
        .map(({ reservation }) => `${reservation.agent_name} ${reservation.path}`)
        .sort();
    expect(await held({ ms_ago: Date.now() - then })).toEqual([
      'api given.ts',
      'api kept.ts',
      'api released.ts',
      'api renewed.ts',
    ]);
    expect(await held()).toEqual(['api kept.ts', 'api renewed.ts', 'web given.ts', 'web late.ts']);
  });

  it('are listed by agent, by overlap, in pages and as of a past time', async () => {
    const [{ created_at }] = await project.reserve('api', ['src/a.ts', 'docs/a.md']);
    await sleep(5);
    await project.reserve('web', 'src/b.ts');
    await project.release('api', 'docs/a.md');
    expect(await project.reservations({ agent_name: 'web' })).toEqual(['web src/b.ts']);
    expect(await project.reservations({ path: '**/a.*' })).toEqual(['api src/a.ts']);
    expect(await project.get('files/reservations', { limit: 1 })).toMatchObject({
      reservations: [{ id: 1 }],
      has_more: true,
    });
    expect(await project.reservations({ after_id: 1 })).toEqual(['web src/b.ts']);
    expect(await project.reservations({ at: created_at })).toEqual([
      'api docs/a.md',
      'api src/a.ts',
    ]);
  });

  it('expire, which is logged and mailed once', async () => {
    await project.reserve('api', 'a.ts', { ttl_seconds: 1 });
    const { messages } = await project.inbox('api', { wait: 20 });
    expect(messages).toMatchObject([
      { sender_name: 'agent-mail', importance: 'low', subject: expect.stringContaining('a.ts') },
    ]);
    expect(await project.events('reservation.expired')).toHaveLength(1);
    expect((await project.release('api', 'a.ts')).not_held[0].detail).toMatch(/expired/);
  });

  it('can be forced, with a notice', async () => {
    const [{ id }] = await project.reserve('api', 'a.ts');
    const { released } = await project.post('files/force-release', {
      agent_name: 'web',
      reservation_ids: [id, 99],
      reason: 'It crashed',
    });
    expect(released).toMatchObject([{ id }]);
    expect((await project.inbox('api')).messages).toMatchObject([
      { importance: 'high', body_md: expect.stringMatching(/web.*a\.ts.*It crashed/s) },
    ]);
  });

  it('are handed off with their message, past a waiting third agent', async () => {
    await project.reserve('api', ['a.ts', 'b.ts']);
    const third = project.tryReserve('db', 'a.ts', { wait: 2 });
    await eventually(async () => (await project.get('files/waiters')).waiters.length === 1);
    const { body } = await handOff({
      to: ['web'],
      paths: 'a.ts',
      branch: 'login',
      commit: 'abc123',
    });
    expect(body.message).toMatchObject({
      to: ['web'],
      ack_required: true,
      body_md: expect.stringMatching(/a\.ts.*login.*abc123/s),
    });
    expect(outcomeOf(await third)).toBe('409 reservation_conflict');
    expect(await project.reservations()).toEqual(['api b.ts', 'web a.ts']);
  });

  it('are all handed off at once, replacing what the receiver shared', async () => {
    await project.reserve('api', 'a.ts');
    await project.reserve('api', 'docs/', { exclusive: false });
    await project.reserve('web', ['DOCS/**', 'b.ts'], { exclusive: false });
    expect(outcomeOf(await handOff({}))).toBe('200');
    expect(await project.reservations()).toEqual(['web a.ts', 'web b.ts', 'web docs/']);
  });

  it('are not handed off in part, to nobody, or from under a wider reservation', async () => {
    await project.reserve('api', ['src/', 'src/a.ts']);
    await project.post('session/end', { agent_name: 'db' });
    const before = await project.events();
    const tries = [
      { paths: ['src/', 'other.ts'] },
      { paths: 'src/a.ts' },
      { to: 'db' },
      { to: 'api' },
    ];
    expect((await Promise.all(tries.map(handOff))).map(outcomeOf)).toEqual([
      '409 not_holder',
      '409 reservation_conflict',
      '404 unknown_agent',
      '400 invalid_request',
    ]);
    expect(await project.events()).toEqual(before);
  });
});
