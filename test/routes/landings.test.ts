import { eventually } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const [commit, base, candidate] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));

describeOnBothDatabases('the line of landings', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('ann', 'bob');
  });
  const join = (agent_name, more) =>
    project.tryPost('landings/join', {
      agent_name,
      target: 'main',
      commit,
      host: 'laptop',
      clone: 'one',
      ...more,
    });
  const own = (route, agent_name, landing_id, more) =>
    project.tryPost(`landings/${route}`, { agent_name, landing_id, ...more });
  const namesIn = ({ line }) => line.map(({ agent_name }) => agent_name);

  it('is in the order of joining, for each target, and wakes those who watch', async () => {
    await join('BOB');
    await join(undefined, { target: 'release/1' });
    await join('ann');
    const { body: seen } = await own('watch', 'ann', 3);
    expect([namesIn(seen), namesIn(await project.get('landings'))]).toEqual([
      ['bob', 'ann'],
      ['bob', null, 'ann'],
    ]);
    const watching = own('watch', 'ann', 3, { version: seen.version });
    await own('step', 'bob', 1, { state: 'checking', base, candidate });
    await watching;
    expect((await own('watch', 'ann', 3)).body.line[0]).toMatchObject({
      state: 'checking',
      base,
      candidate,
    });
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it("lets nobody change another's landing, and ends each once", async () => {
    await join('ann', { detached: true });
    const end = (name, id, state) => own('end', name, id, { state });
    expect([
      await end('bob', 1, 'failed'),
      await end(undefined, 1, 'failed'),
      await end('ann', 9, 'failed'),
    ]).toMatchObject(
      ['not_holder', 'not_holder', 'unknown_landing'].map((code) => ({ body: { code } })),
    );
    await end('ann', 1, 'conflict');
    await own('step', 'ann', 1, { state: 'passed', base, candidate });
    expect((await end('ann', 1, 'landed')).body.landing.state).toBe('conflict');
    expect(await project.subjects('ann')).toEqual(['aaaaaaaaaaaa has not landed on main']);
  });

  it('believes a lander that was given up, and has landed', async () => {
    await join('ann');
    await own('end', 'ann', 1, { state: 'abandoned' });
    expect((await own('end', 'ann', 1, { state: 'landed', candidate })).body.landing).toMatchObject(
      { state: 'landed', candidate },
    );
  });

  it('goes on without a silent lander, which has its place again when it calls', async () => {
    await join('ann');
    await join('bob');
    await eventually(
      async () =>
        namesIn(
          (await own('watch', 'bob', 2, { version: (await own('watch', 'bob', 2)).body.version }))
            .body,
        ).join() === 'bob',
    );
    expect(namesIn((await own('watch', 'ann', 1)).body)).toEqual(['ann', 'bob']);
  });

  it('refuses work whose review was asked for after it joined, unless that is cancelled', async () => {
    await project.createTask('bob', 'Work');
    await join('ann', { task_ids: [1] });
    await project.createTask('bob', 'Review', { reviews: 1 });
    const pass = () => own('step', 'ann', 1, { state: 'passed', base, candidate });
    expect(await pass()).toMatchObject({ status: 409, body: { code: 'review_pending' } });
    await project.finish('bob', 2, { state: 'cancelled' });
    expect((await pass()).status).toBe(200);
  });
});

describeOnBothDatabases('a shared reservation', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('ann', 'bob', 'cat');
  });
  const share = (name, paths, reason) => project.reserve(name, paths, { exclusive: false, reason });
  const forTurn = (name) => project.tryReserve(name, 'a.ts', { turn_scope: 'checkout' });
  const verified = async () =>
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

  it('answers who else is in its files and why, with their unmerged work', async () => {
    const files = ['src/a.ts', 'docs/a.md'].map((path) => ({
      path,
      kind: 'added',
      result: commit,
    }));
    const report = (agent_name) =>
      project.post('changes/report', {
        agent_name,
        host: 'laptop',
        checkout: `/${agent_name}`,
        branch: `${agent_name}-work`,
        target: 'main',
        base,
        files,
      });
    await project.createTask('cat', 'Search');
    await project.claim('cat');
    await Promise.all([
      report('cat'),
      report('ann'),
      share('bob', ['src/**/*.ts', 'README.md'], 'Login'),
    ]);
    const { others } = await project.post('files/reserve', {
      agent_name: 'ANN',
      paths: 'src/',
      exclusive: false,
    });
    expect(others).toEqual([
      { agent_name: 'bob', paths: ['src/**/*.ts'], reason: 'Login' },
      { agent_name: 'cat', paths: ['src/a.ts'], reason: 'Search', branch: 'cat-work' },
    ]);
    await project.createTask('cat', 'Docs', { paths: 'README.md', exclusive: false });
    expect((await project.post('tasks/claim', { agent_name: 'ann' })).others).toEqual([
      { agent_name: 'bob', paths: ['README.md'], reason: 'Login' },
    ]);
  });

  it("stands beside an edit's reservation in a shared checkout, and outlasts it", async () => {
    await share('ann', 'a.ts');
    await share('bob', 'a.ts');
    expect([(await forTurn('ann')).status, (await forTurn('bob')).status]).toEqual([200, 409]);
    await project.createTask('cat', 'Work', { paths: 'a.ts', exclusive: false });
    expect(await project.claim('cat')).toMatchObject({ id: 1 });
    await verified();
    await project.post('files/release', { agent_name: 'ann', turn_only: true });
    expect(await project.reservations()).toEqual(['ann a.ts', 'bob a.ts', 'cat a.ts']);
  });

  it.each([undefined, 'a.ts'])(
    "is not overrun when an edit's reservation is handed off (%s)",
    async (paths) => {
      await share('bob', 'a.ts');
      await forTurn('ann');
      await project.post('files/handoff', {
        agent_name: 'ann',
        to: 'cat',
        subject: 'Yours',
        paths,
      });
      expect(await project.reservations()).toEqual(['bob a.ts', 'cat a.ts']);
      await verified();
    },
  );
});
