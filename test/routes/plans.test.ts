import { outcomeOf } from '../support/client.js';
import { range } from '../support/processes.js';
import { untilWaiting } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('planning', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('lead', 'a', 'b', 'c')));
  afterEach(async () =>
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] }),
  );

  const create = async (subject, more) => (await project.createTask('lead', subject, more)).id;
  const claim = (agent_name, more) => project.post('tasks/claim', { agent_name, ...more });
  const taskOf = async (ids) => (await project.get('tasks', { ids })).tasks[0];
  const tryPlan = (tasks) => project.tryPost('tasks/plan', { agent_name: 'lead', tasks });
  const tryUpdate = (task_id, more) =>
    project.tryPost('tasks/update', { agent_name: 'lead', task_id, ...more });

  async function claimAll(agent_name) {
    const taken = [];
    for (let task; (task = await project.claim(agent_name));) taken.push(task.id);
    return taken;
  }

  describe('a plan', () => {
    it('names tasks by key, before or after them, and by id', async () => {
      await create('Old');
      const { body } = await tryPlan([
        { subject: 'Page', after: 'API, 1', paths: 'web/', exclusive: 'false' },
        { key: 'api', subject: 'API', to: 'A', after: [7] },
        { subject: 'Review', reviews: 'api', role: 'reviewer' },
        { key: 7, subject: 'Schema' },
      ]);
      expect(body).toMatchObject({
        tasks: [
          {
            id: 2,
            after: [3, 1],
            exclusive: false,
            waits_for: [{ task_id: 1 }, { task_id: 3 }, { task_id: 4 }],
          },
          { id: 3, to: 'a', after: [5] },
          { id: 4, reviews: 3, waits_for: [{ kind: 'task' }, { kind: 'role', role: 'reviewer' }] },
          { id: 5, waits_for: [], stranded: false },
        ],
        warnings: [{ code: 'role_not_started' }],
      });
      expect((await project.get('tasks', { after_id: 1 })).tasks).toEqual(body.tasks);
    });

    it.each([
      [
        [
          { key: 'x', after: 'y' },
          { key: 'y', reviews: 'z' },
          { key: 'z', after: 'y' },
        ],
        'cycle: "y" after "z" after "y"',
      ],
      [[{ key: 'x', after: 'x' }], 'cycle: "x" after "x"'],
      [[{ key: 'x' }, { key: 'X' }], 'Two tasks have the key'],
      [[{ key: 'schema' }, { after: 'shema' }], 'Did you mean "schema"?'],
      [[{}, { after: 1 }], 'no task 1'],
      [[{}, { pathz: 'a' }], 'entry 2 is wrong: pathz is not a known field; did you mean paths?'],
      [[{ to: 'newcomer' }, { paths: '../x' }], '"../x"'],
      [[{ to: 'newcomer' }, { thread_id: 'msg-9' }], 'msg-9'],
      [range(501).map(() => ({})), 'the limit is 500'],
    ])('that is wrong (%#) says why, and makes nothing', async (tasks, why) => {
      const before = await project.events();
      const { status, body } = await tryPlan(tasks.map((task) => ({ subject: 'Work', ...task })));
      expect([status < 500, `${body.detail} ${body.hint}`]).toEqual([
        true,
        expect.stringContaining(why),
      ]);
      expect([await project.events(), await create('First')]).toEqual([before, 1]);
    });

    it('of one long chain is stranded all the way down', async () => {
      await tryPlan(
        range(500).map((at) => ({ key: `t${at}`, subject: 'Step', after: at ? `t${at - 1}` : [] })),
      );
      expect((await tryUpdate(1, { after: 500 })).body.detail).toMatch(
        /cycle: task 1 after task 500 after task 499 .* … after task 1\.$/,
      );
      await project.finish('lead', 1, { state: 'cancelled' });
      expect(await taskOf(500)).toMatchObject({
        stranded: true,
        waits_for: [{ kind: 'task', task_id: 499, state: 'open' }],
      });
    });
  });

  describe('an update', () => {
    it('changes what it gives, and an empty value takes a field away', async () => {
      await create('First');
      await create('Work', { body_md: 'Body', to: 'b', role: 'dba', paths: 'a.ts', after: 1 });
      await tryUpdate(2, {
        to: '',
        role: null,
        subject: null,
        after: [],
        importance: 'high',
        paths: 'b.ts',
      });
      expect(await claim('a')).toMatchObject({
        task: { id: 2, subject: 'Work', body_md: 'Body', to: null, role: null },
        reservations: [{ path: 'b.ts' }],
      });
    });

    it('refuses files without paths, which would change nothing', async () => {
      await project.createTask('lead', 'Build', { paths: 'gradlew' });
      const { body } = await project.tryPost('tasks/update', {
        agent_name: 'lead',
        task_id: 1,
        files: 'gradlew',
      });
      expect(body.errors).toMatchObject([{ field: 'files' }]);
    });

    it("is for an open task's creator, or by force", async () => {
      for (const subject of ['Claimed', 'Open']) await create(subject);
      await claim('a');
      const outcomes = [
        await tryUpdate(1, { subject: 'New' }),
        await tryUpdate(2, { agent_name: 'b' }),
        await tryUpdate(2, { updated_at: '2020-01-01' }),
        await tryUpdate(2, { after: 9 }),
        await tryUpdate(2, { reviews: 2 }),
        await tryUpdate(2, { agent_name: 'b', force: true, subject: 'New' }),
      ];
      expect(outcomes.map(outcomeOf)).toEqual([
        '409 task_unavailable',
        '409 not_holder',
        '409 task_unavailable',
        '404 unknown_task',
        '400 invalid_request',
        '200',
      ]);
    });

    it.each([{}, { task_id: 1 }])(
      'of its paths serves a claim %j that waits for the old ones',
      async (which) => {
        await project.reserve('b', ['old.ts', 'new.ts']);
        await create('Work', { paths: 'old.ts' });
        const waiting = claim('a', { ...which, wait: 30 });
        await untilWaiting(service(), 1);
        await tryUpdate(1, { paths: 'new.ts' });
        await project.release('b', 'new.ts');
        expect((await waiting).reservations).toMatchObject([{ path: 'new.ts' }]);
      },
    );

    it('is redacted without bringing older words back', async () => {
      await create('Old words with hunter2-secret');
      await tryUpdate(1, { subject: 'New words' });
      await project.post('admin/redact', { text: 'hunter2-secret', reason: 'A key' });
      expect((await taskOf(1)).subject).toBe('New words');
    });
  });

  describe('who gets what', () => {
    it('a task that has come back twice goes behind all others, until it is changed', async () => {
      await create('Poison', { importance: 'urgent' });
      await create('Sound', { importance: 'low' });
      const crash = async () => {
        const { id } = await project.claim('a');
        await project.post('session/end', { agent_name: 'a' });
        return id;
      };
      expect([await crash(), await crash(), await crash()]).toEqual([1, 1, 2]);
      await tryUpdate(1, { body_md: 'Mended' });
      expect(await claimAll('b')).toEqual([1, 2]);
    });

    it('a task is not handed straight back, though its giver may name it', async () => {
      await create('Hard');
      await project.finish('a', (await project.claim('a')).id, { state: 'open' });
      expect(await claim('a')).toMatchObject({
        task: null,
        nearest: [{ waits_for: [{ kind: 'agent', other_than: 'a' }] }],
      });
      expect((await claim('a', { task_id: 1 })).earlier).toMatchObject([{ outcome: 'given_back' }]);
    });

    it('a task is neither handed nor offered to the agent that is to review it', async () => {
      await project.post('session/start', { agent_name: 'a', roles: 'dev' });
      const tasks = [
        { key: 'api', subject: 'API', role: 'dev' },
        { subject: 'Look', reviews: 'api', to: 'a' },
      ];
      await project.post('tasks/plan', { agent_name: 'lead', tasks });
      expect((await project.post('tasks/claim', { agent_name: 'a' })).nearest).toContainEqual(
        expect.objectContaining({
          task_id: 1,
          waits_for: [{ kind: 'role', role: 'dev', other_than: 'a' }],
        }),
      );
      await project.post('session/start', { agent_name: 'b', roles: 'dev' });
      await project.inbox('b', { wait: 30 });
      expect([await project.subjects('a'), await project.subjects('b')]).toEqual([
        [],
        ['A task is ready for you: API'],
      ]);
    });

    it('a shared task waits only for an exclusive holder, however many such tasks there are', async () => {
      await project.reserve('b', 'src/');
      await tryPlan(
        range(40).map((at) => ({
          subject: 'Work',
          paths: `src/${at}.ts`,
          exclusive: at < 35 ? false : undefined,
        })),
      );
      expect(await project.claim('a')).toBeNull();
      await project.reserve('b', 'src/', { exclusive: false });
      expect(await claim('a')).toMatchObject({
        task: { id: 1 },
        reservations: [{ exclusive: false, task_id: 1 }],
      });
      expect((await taskOf(40)).waits_for).toEqual([
        { kind: 'paths', path: 'src/39.ts', holder: 'b' },
      ]);
    });

    it('a shared task that overlaps nothing goes ahead of many that do, but not of a more important one', async () => {
      await project.reserve('b', 'core/a.py', { exclusive: false });
      const shared = (paths, importance) => ({
        subject: 'Work',
        paths,
        exclusive: false,
        importance,
      });
      await tryPlan([
        ...range(30).map(() => shared('core/a.py')),
        shared('core/'),
        shared('types.py'),
        shared('core/a.py', 'high'),
      ]);
      expect((await claimAll('a')).slice(0, 3)).toEqual([33, 32, 1]);
    });

    it('a claim that gets nothing says what the nearest tasks wait for', async () => {
      await project.reserve('b', '**/*.ts');
      for (const more of [{ to: 'c' }, { after: 1 }, { paths: 'a.ts' }, { role: 'dba' }])
        await create('Work', more);
      expect(
        (await claim('a')).nearest.map(({ task_id, waits_for }) => [task_id, ...waits_for]),
      ).toEqual([
        [3, { kind: 'paths', path: 'a.ts', holder: 'b' }],
        [2, { kind: 'task', task_id: 1, state: 'open', agent_name: null }],
        [1, { kind: 'agent', agent_name: 'c' }],
      ]);
    });

    it("an agent's record has its claims, and its start how many tasks are ready for it", async () => {
      for (const more of [
        { paths: 'src/' },
        { paths: 'src/*.ts' },
        { role: 'dba' },
        { to: 'c' },
        {},
      ])
        await create('Work', more);
      await claim('a');
      const started = await project.post('session/start', { agent_name: 'b', roles: 'dba' });
      const ofA = ({ agents }) => agents.find(({ agent_name }) => agent_name === 'a').tasks;
      expect([
        ofA(started),
        ofA(await project.get('agents')),
        (await project.get('agents/A')).agent.tasks,
      ]).toEqual(Array(3).fill([{ task_id: 1, subject: 'Work' }]));
      expect(started.ready_tasks).toBe(2);
    });
  });
});
