import { outcomeOf } from '../support/client.js';
import { eventually, range, sleep } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('sessions', (service) => {
  const start = (project, more) => project.post('session/start', more);
  const statusOf = async (project, name) => (await project.get(`agents/${name}`)).agent.status;

  it('give a restarted agent its briefing in one call', async () => {
    const project = await service().newProject('web');
    await start(project, { agent_name: 'Api', model: 'small', task_description: 'Login' });
    await project.reserve('api', 'src/');
    const [read, open] = [await project.send('web', 'api'), await project.send('web', 'api')];
    await project.post('mail/read', { agent_name: 'api', message_id: read.id });
    expect(await start(project, { agent_name: 'API', model: 'large' })).toMatchObject({
      resumed: true,
      agent: { agent_name: 'Api', model: 'large', task_description: 'Login' },
      inbox: { messages: [{ id: open.id }] },
      reservations: [{ path: 'src/' }],
      agents: [{ agent_name: 'web' }],
    });
  });

  it("list at most 1,000 of an agent's reservations, and say so", async () => {
    const project = await service().newProject('api');
    await project.reserve(
      'api',
      range(1000).map((index) => `${index}.ts`),
    );
    expect((await project.get('agents/api')).warnings).toBeUndefined();
    await project.reserve('api', 'more.ts');
    for (const { reservations, warnings } of [
      await start(project, { agent_name: 'api' }),
      await project.get('agents/api'),
    ])
      expect([reservations.length, warnings[0].code]).toEqual([1000, 'reservations_truncated']);
  });

  it('make a name for each new session, and find it again by session_id', async () => {
    const project = await service().newProject();
    const first = await Promise.all(
      range(20).map((id) => start(project, { session_id: `s${id}` })),
    );
    const names = first.map(({ agent }) => agent.agent_name);
    expect(new Set(names).size).toBe(20);
    expect(first.filter(({ project }) => project.created)).toHaveLength(1);
    expect((await start(project, { session_id: 's7' })).agent.agent_name).toBe(names[7]);
    expect(
      (await start(project, { agent_name: names[7], session_id: 'other' })).warnings,
    ).toMatchObject([{ code: 'name_in_use' }]);
  });

  it('make worktrees and machines one project through the repository', async () => {
    const [laptop, desktop] = [service().in('/laptop/shop'), service().in('d:\\shop\\')];
    await start(laptop, { agent_name: 'api' });
    await start(laptop, { agent_name: 'api', repo: 'git@example.com:Acme/shop.git' });
    await start(desktop, { agent_name: 'web', repo: 'https://me:s3cret@example.com/acme/shop' });
    await laptop.reserve('api', '/laptop/shop/src/a.ts');
    expect(outcomeOf(await desktop.tryReserve('web', 'D:\\shop\\src\\*.ts'))).toBe(
      '409 reservation_conflict',
    );
    expect((await service().get('projects')).projects).toContainEqual(
      expect.objectContaining({
        name: 'example.com/acme/shop',
        paths: ['/laptop/shop', 'D:/shop'],
        agent_count: 2,
      }),
    );
    expect(JSON.stringify(await laptop.events())).not.toContain('s3cret');
  });

  it('never mix two repositories that share a path', async () => {
    const container = service().in('/workspace');
    await start(container, { agent_name: 'api', repo: 'example.com/acme/one' });
    expect(
      (await start(container, { agent_name: 'web', repo: 'example.com/acme/two' })).warnings,
    ).toMatchObject([{ code: 'path_ambiguous' }]);
    expect((await container.tryGet('agents')).body).toMatchObject({
      code: 'project_mismatch',
      projects: ['example.com/acme/one', 'example.com/acme/two'],
    });
    expect((await service().in('example.com/acme/two').get('agents')).agents).toMatchObject([
      { agent_name: 'web' },
    ]);
  });

  it('end with their reservations, keep their mail, and revive on a write', async () => {
    const project = await service().newProject('api', 'web');
    await project.reserve('api', ['a.ts', 'b.ts']);
    await project.send('web', ['api', 'later']);
    expect((await project.post('session/end', { agent_name: 'api' })).released).toHaveLength(2);
    expect((await project.inbox('api')).counts.unread).toBe(1);
    expect([
      await project.reservations(),
      await statusOf(project, 'api'),
      await statusOf(project, 'later'),
    ]).toEqual([[], 'ended', 'expected']);
    expect(
      await project.post('session/heartbeat', { agent_name: 'api', task_description: 'Back' }),
    ).toMatchObject({ agent: { status: 'active', task_description: 'Back' }, unread: 1 });
  });

  it('count reading the inbox as presence, but not peeking', async () => {
    const project = await service().newProject('api');
    const lastSeen = async () => (await project.get('agents/api')).agent.last_active_at;
    const before = await lastSeen();
    await sleep(50);
    await project.inbox('api', { peek: true });
    expect(await lastSeen()).toBe(before);
    await project.inbox('api');
    expect((await lastSeen()) > before).toBe(true);
  });

  it('lose their idle time-out when given 0', async () => {
    const project = await service().newProject();
    const start = (agent_name, idle_timeout_seconds) =>
      project.post('session/start', { agent_name, idle_timeout_seconds });
    for (const [name, seconds] of [
      ['cleared', 1],
      ['cleared', 0],
      ['cleared'],
      ['never', 0],
      ['kept', 1],
      ['kept'],
    ])
      await start(name, seconds);
    const ended = async () => (await project.get('agents', { status: 'ended' })).agents;
    await eventually(async () => (await ended()).length);
    expect(await ended()).toMatchObject([{ agent_name: 'kept' }]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
    const copy = (await project.tryGet('admin/export')).text.replaceAll(
      project.path,
      `${project.path}-copy`,
    );
    expect(outcomeOf(await project.fetch('admin/import', { method: 'POST', body: copy }))).toBe(
      '200',
    );
  });

  it('time out when silent, but not while waiting', async () => {
    const project = await service().newProject();
    await start(project, { agent_name: 'waiting', idle_timeout_seconds: 3 });
    const waiting = project.inbox('waiting', { wait: 60 });
    await start(project, { agent_name: 'silent', idle_timeout_seconds: 4 });
    await project.reserve('silent', 'a.ts');
    await eventually(async () => (await statusOf(project, 'silent')) === 'ended');
    expect([await project.reservations(), await statusOf(project, 'waiting')]).toEqual([
      [],
      'active',
    ]);
    expect((await project.inbox('silent')).messages).toMatchObject([
      { importance: 'high', body_md: expect.stringContaining('a.ts') },
    ]);
    await project.send('silent', 'waiting');
    await waiting;
  });

  it('that fall silent together all end, with all that they hold', async () => {
    const project = await service().newProject('a', 'b', 'c', 'd');
    for (const name of ['a', 'b', 'c', 'd'])
      await project.reserve(
        name,
        range(700).map((index) => `${name}/${index}.ts`),
      );
    await Promise.all(
      ['a', 'b', 'c'].map((agent_name) => start(project, { agent_name, idle_timeout_seconds: 1 })),
    );
    await eventually(
      async () => (await project.get('agents', { status: 'ended' })).agents.length === 3,
    );
    const released = await project.events('reservation.released');
    expect(released.map(({ data }) => data.reservation.agent_name).sort()).toEqual(
      ['a', 'b', 'c'].flatMap((name) => Array(700).fill(name)),
    );
    expect(await project.events('session.ended')).toHaveLength(3);
  });
});
