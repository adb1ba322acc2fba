import { randomUUID } from 'node:crypto';
import { outcomeOf } from '../support/client.js';
import { eventually, range } from '../support/processes.js';
import { untilWaiting } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('tasks', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('lead', 'a', 'b')));
  afterEach(async () =>
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] }),
  );

  const create = (subject, more) => project.createTask('lead', subject, more);
  const tryClaim = (agent_name, more, init) =>
    project.tryPost('tasks/claim', { agent_name, ...more }, init);
  const tryFinish = (agent_name, task_id, more) =>
    project.tryPost('tasks/finish', { agent_name, task_id, ...more });
  const end = (agent_name) => project.post('session/end', { agent_name });
  const newest = async (name) => (await project.inbox(name)).messages[0];

  describe('a claim', () => {
    it('takes the most important task, then one that is addressed to it, then the oldest', async () => {
      await project.post('session/start', { agent_name: 'a', roles: 'Reviewer, tester' });
      await create('low', { importance: 'low', to: 'A' });
      await create('plain');
      await create('role', { role: 'REVIEWER' });
      await create('both', { to: 'a', role: 'tester', importance: 'urgent' });
      for (const more of [{ to: 'b' }, { role: 'writer' }, { to: 'a', role: 'writer' }])
        await create('not for a', more);
      const taken = [];
      for (let task; (task = await project.claim('a'));) taken.push(task.subject);
      expect(taken).toEqual(['both', 'role', 'plain', 'low']);
    });

    it('gives each of five tasks that collide to one of twenty racing workers, one at a time', async () => {
      const names = range(20).map((index) => `w${index}`);
      for (const agent_name of names) await project.post('session/start', { agent_name });
      for (const index of range(5)) await create('Work', { paths: [`src/${index}/`, '**/*.lock'] });
      for (const id of [1, 2, 3, 4, 5]) {
        const taken = (await Promise.all(names.map((name) => project.claim(name)))).filter(Boolean);
        expect(taken.map((task) => task.id)).toEqual([id]);
        await project.finish(taken[0].agent_name, id);
      }
    });

    it.each(['src/', 'src', '**/*.ts', '.'])(
      'passes over 150 tasks whose paths are held as %s',
      async (held) => {
        await project.reserve('b', held, { exclusive: false });
        await Promise.all(
          range(150).map((index) => create('Held', { paths: `src/${index}/a.ts` })),
        );
        await create('Free', { paths: 'resource:db' });
        expect([
          (await project.claim('a')).id,
          await project.claim('a'),
          (await project.claim('b')).id,
        ]).toEqual([151, null, 1]);
      },
    );

    it('takes paths whose reservation has just run out, and a file without an extension as one', async () => {
      await project.reserve('b', 'gradlew', { ttl_seconds: 1 });
      await project.reserve('b', '**/*.py');
      await create('Build', { paths: 'gradlew', files: 'gradlew' });
      await project.release('b', 'gradlew');
      await project.reserve('b', 'gradlew', { ttl_seconds: 1, files: 'gradlew' });
      const { reservations } = await project.post('tasks/claim', { agent_name: 'a', wait: 20 });
      expect(reservations).toMatchObject([
        { path: 'gradlew', is_file: true, task_id: 1, reason: 'Task 1: Build' },
      ]);
    });

    it('lets an agent that waited for the paths go first', async () => {
      await project.reserve('lead', 'a.ts');
      await project.reserve('b', 'a.ts', { queue: true });
      await create('Work', { paths: 'a.ts' });
      await project.release('lead');
      expect(await project.claim('a')).toBeNull();
      await eventually(async () => (await project.reservations()).includes('b a.ts'));
    });

    it('says why a named task is unavailable, and gives its claimer its own again', async () => {
      await project.reserve('lead', 'src/', { reason: 'Moving it' });
      for (const more of [
        {},
        { to: 'b' },
        { role: 'reviewer' },
        { after: [1] },
        { paths: 'src/a.ts' },
      ])
        await create('Work', more);
      const first = await project.post('tasks/claim', { agent_name: 'b', task_id: 1 });
      const answers = await Promise.all(
        [1, 2, 3, 4, 5, 6].map((task_id) => tryClaim('a', { task_id })),
      );
      expect(answers.map(outcomeOf)).toEqual([
        ...Array(5).fill('409 task_unavailable'),
        '404 unknown_task',
      ]);
      expect(answers.slice(0, 5).map(({ body }) => body.detail)).toEqual(
        [
          'claimed by b',
          'is for b',
          'role "reviewer"',
          'after task 1, which is claimed',
          'which lead holds',
        ].map((why) => expect.stringContaining(why)),
      );
      expect(await project.post('tasks/claim', { agent_name: 'b', task_id: 1 })).toEqual(first);
    });

    it('that waits gets a task once it is ready, and else times out', async () => {
      await create('First');
      await create('Second', { after: 1 });
      await project.claim('a');
      expect(await project.post('tasks/claim', { agent_name: 'b', wait: 1 })).toEqual({
        task: null,
        reservations: [],
        nearest: [expect.objectContaining({ task_id: 2 })],
        timed_out: true,
      });
      const [claim, list] = [
        project.claim('b', { wait: 30 }),
        project.get('tasks', { ids: '1, 2', wait: 30 }),
      ];
      await untilWaiting(service(), 2);
      await project.finish('a', 1);
      await project.finish('b', (await claim).id, { state: 'failed' });
      expect(await list).toMatchObject({
        tasks: [{ state: 'done' }, { state: 'failed' }],
        timed_out: false,
      });
    });

    it('gets nothing once it has hung up, or its session has ended', async () => {
      const hangUp = new AbortController();
      const gone = tryClaim('a', { wait: 30 }, { signal: hangUp.signal }).catch(() => {});
      const ended = tryClaim('b', { wait: 30 });
      await untilWaiting(service(), 2);
      hangUp.abort();
      await end('b');
      expect([await gone, outcomeOf(await ended)]).toEqual([undefined, '409 task_unavailable']);
      await untilWaiting(service(), 0);
      await create('Work');
      expect([
        (await project.claim('lead')).id,
        (await project.get('agents/b')).agent.status,
      ]).toEqual([1, 'ended']);
    });
  });

  describe("a task's reservations", () => {
    beforeEach(async () => {
      await create('Work', { paths: ['src/', 'a.ts'] });
      await project.claim('a');
    });

    it('outlast a short renewal, a shared reserve and a release of everything', async () => {
      await project.reserve('a', 'own.ts');
      await project.post('files/renew', { agent_name: 'a', paths: 'src/', ttl_seconds: 1 });
      await project.reserve('a', 'a.ts', { ttl_seconds: 1, exclusive: false });
      expect(await project.release('a')).toMatchObject({
        released: [{ path: 'own.ts' }],
        warnings: [{ code: 'kept_for_task' }],
      });
      await project.reserve('b', 'marker.ts', { ttl_seconds: 1 });
      await eventually(async () => (await project.reservations({ agent_name: 'b' })).length === 0);
      const { body } = await project.tryReserve('b', ['a.ts', 'src/x.ts'], { exclusive: false });
      expect([body.conflicts.length, body.detail]).toEqual([
        2,
        expect.stringContaining('until it has finished task 1'),
      ]);
    });

    it('end with the claim, unless another task of the claimer needs them', async () => {
      await create('More', { paths: 'a.ts' });
      await project.claim('a');
      await project.reserve('a', 'own.ts');
      expect((await project.finish('a', 2)).released).toEqual([]);
      expect((await project.finish('a', 1)).released.map(({ path }) => path)).toEqual([
        'src/',
        'a.ts',
      ]);
      expect(await project.reservations()).toEqual(['a own.ts']);
    });

    it('that were released by name are missed by a repeat of the claim', async () => {
      await project.release('a', 'a.ts');
      expect(await project.post('tasks/claim', { agent_name: 'a', task_id: 1 })).toMatchObject({
        reservations: [{ path: 'src/' }],
        warnings: [{ code: 'paths_not_held', detail: expect.stringContaining('a.ts') }],
      });
    });

    it('become ordinary ones when handed off', async () => {
      const { reservations } = await project.post('files/handoff', {
        agent_name: 'a',
        to: 'b',
        subject: 'Yours',
        paths: 'a.ts',
        ttl_seconds: 60,
      });
      expect([
        reservations[0].task_id,
        Date.parse(reservations[0].expires_at) < Date.now() + 120_000,
      ]).toEqual([undefined, true]);
      await project.finish('a', 1);
      expect(await project.reservations()).toEqual(['b a.ts']);
    });
  });

  describe('finishing', () => {
    it("mails the creator in the task's thread, and wakes it only for its last task", async () => {
      await project.send('lead', 'b', { thread_id: 'Search' });
      await create('API', { thread_id: 'SEARCH' });
      await create('Docs');
      await project.finish('a', (await project.claim('a')).id, {
        body_md: 'Merged.',
        branch: 'api',
        commit: 'abc123',
      });
      await project.finish('a', (await project.claim('a')).id);
      expect((await project.finish('a', 2, { body_md: 'More.' })).warnings).toMatchObject([
        { code: 'not_sent' },
      ]);
      expect((await project.inbox('lead')).messages).toMatchObject([
        { subject: 'Task 2 is done: Docs', thread_id: 'task-2', importance: 'high' },
        {
          sender_name: 'a',
          thread_id: 'Search',
          importance: 'normal',
          body_md: 'Merged.\n\nBranch: `api`\n\nCommit: `abc123`',
        },
      ]);
    });

    it('wakes the creator when all that is left is stranded, and a wait for that is refused', async () => {
      for (const more of [{}, { after: 1 }, {}, { after: 3 }]) await create('Work', more);
      const importances = [];
      for (const state of ['failed', 'done', 'done']) {
        await project.finish('a', (await project.claim('a')).id, { state });
        importances.push((await project.inbox('lead', { from: 'a' })).messages[0].importance);
      }
      expect(importances).toEqual(['high', 'normal', 'high']);
      const { body } = await tryClaim('b', { task_id: 2, wait: 300 });
      expect(body.detail).toBe('Task 2 comes after task 1, which has failed.');
    });

    it('is for the claimer, though the creator may cancel or reopen, which tells the claimer', async () => {
      await create('Work', { paths: 'a.ts' });
      await project.claim('a');
      const refused = [
        await tryFinish('b', 1),
        await tryFinish('b', 1, { state: 'open' }),
        await tryFinish('lead', 1),
        await tryFinish('a', 9),
      ];
      expect(refused.map(outcomeOf)).toEqual([
        ...Array(3).fill('409 not_holder'),
        '404 unknown_task',
      ]);
      expect(await project.finish('lead', 1, { state: 'cancelled' })).toMatchObject({
        task: { state: 'cancelled' },
        released: [{ path: 'a.ts' }],
      });
      expect(await newest('a')).toMatchObject({
        subject: 'Task 1 is cancelled: Work',
        importance: 'high',
      });
      expect((await project.finish('lead', 1, { state: 'open' })).task).toMatchObject({
        state: 'open',
        agent_name: null,
      });
      expect([(await project.claim('b')).id, await project.subjects('lead')]).toEqual([1, []]);
    });

    it('tells the creators of all that a failure strands, which a reopened task blocks again', async () => {
      await create('Schema');
      await create('API', { after: 1 });
      await project.createTask('b', 'Page', { after: [2] });
      await project.finish('a', (await project.claim('a')).id, { state: 'failed' });
      expect([await project.subjects('lead'), await project.subjects('b')]).toEqual([
        ['Task 1 has failed: Schema', 'Stranded, as task 1 has failed: API'],
        ['Stranded, as task 1 has failed: Page'],
      ]);
      const late = await project.post('tasks/create', {
        agent_name: 'lead',
        subject: 'Late',
        after: 1,
      });
      expect(late.warnings).toMatchObject([{ code: 'task_stranded' }]);
      await project.finish('lead', 1, { state: 'open' });
      await project.finish('a', (await project.claim('a')).id);
      await project.finish('lead', 1, { state: 'open' });
      expect([(await project.claim('a')).id, await project.claim('b')]).toEqual([1, null]);
    });
  });

  describe('the end of a session', () => {
    it('opens its tasks again, and tells their creator once of these and of those that wait for it', async () => {
      await create('Orders', { paths: 'orders/' });
      await project.claim('a');
      await create('Only yours', { to: 'a', after: 1 });
      for (let time = 0; time < 2; time++) {
        await end('a');
        await project.post('session/start', { agent_name: 'a' });
      }
      const { messages } = await project.inbox('lead');
      expect(messages).toMatchObject([
        {
          importance: 'high',
          body_md: expect.stringMatching(/Open again[^]*Orders[^]*only for a[^]*Only yours/),
        },
      ]);
      expect([outcomeOf(await tryFinish('a', 1)), (await project.claim('b')).id]).toEqual([
        '409 not_holder',
        1,
      ]);
    });

    it('through silence does so too, and tells the worker', async () => {
      await create('Orders');
      await project.claim('a');
      await project.post('session/start', { agent_name: 'a', idle_timeout_seconds: 1 });
      expect((await project.claim('b', { wait: 60 })).id).toBe(1);
      expect([(await newest('lead')).subject, (await newest('a')).body_md]).toEqual([
        'a ended without finishing: Orders',
        expect.stringContaining('Task 1: `Orders`'),
      ]);
    });
  });

  describe('a ready task', () => {
    const say = (agent_name, activity) =>
      project.post('session/activity', { agent_name, activity });
    const untilTold = (name, count) =>
      eventually(async () => (await project.subjects(name)).length === count);

    /** Once a later task has been offered, each earlier one that could have been has been too. */
    async function untilOffersAreMade() {
      const name = `marker-${randomUUID()}`;
      await project.post('session/start', { agent_name: name });
      await create('Marker', { to: name });
      await untilTold(name, 1);
    }

    it('is offered to the agent that it names once, when it becomes ready', async () => {
      await project.reserve('b', 'a.ts');
      await create('Work', { to: 'a', paths: '*.ts' });
      await untilOffersAreMade();
      expect(await project.subjects('a')).toEqual([]);
      await project.release('b');
      await untilTold('a', 1);
      await project.finish('a', (await project.claim('a')).id, { state: 'open' });
      await untilOffersAreMade();
      expect((await project.inbox('a')).messages).toMatchObject([
        { importance: 'high', subject: 'A task is ready for you: Work' },
      ]);
    });

    it('is offered to one idle agent of its role, and to the next if that one ends', async () => {
      for (const agent_name of ['a', 'b', 'c'])
        await project.post('session/start', { agent_name, roles: ['reviewer'] });
      await Promise.all([say('a', 'wakeable'), say('b', 'at_prompt'), say('c', 'working')]);
      await create('Review', { role: 'reviewer' });
      await untilTold('a', 1);
      await untilOffersAreMade();
      expect(await project.subjects('b')).toEqual([]);
      await end('a');
      await untilTold('b', 1);
      expect(await project.subjects('c')).toEqual([]);
    });
  });

  it('are listed by state, claimer and page, and at a start', async () => {
    for (const more of [{ to: 'a' }, {}, { to: 'b' }, {}])
      await create('Work', { ...more, body_md: 'x'.repeat(9000) });
    await project.claim('a', { task_id: 2 });
    const idsOf = async (filter) => (await project.get('tasks', filter)).tasks.map(({ id }) => id);
    expect([
      await idsOf({ state: 'open', after_id: 1 }),
      await idsOf({ agent_name: 'A' }),
      await idsOf({ ids: '[4,1]' }),
    ]).toEqual([[3, 4], [2], [1, 4]]);
    expect(await project.get('tasks', { limit: 2 })).toMatchObject({
      tasks: [{ body_md: 'x'.repeat(8000), body_truncated: true }, { id: 2 }],
      has_more: true,
    });
    expect(
      (await project.post('session/start', { agent_name: 'a' })).tasks.map(({ id }) => id),
    ).toEqual([2, 1]);
  });

  it('are refused, or warned of, when they could never be claimed', async () => {
    const tryCreate = (more) =>
      project.tryPost('tasks/create', { agent_name: 'lead', subject: 'Work', ...more });
    const refused = [
      tryCreate({ after: 1 }),
      tryCreate({ to: ['a', 'b'] }),
      tryCreate({ paths: '../x' }),
      project.tryGet('tasks', { ids: 1 }),
      project.tryGet('tasks', { wait: 5 }),
    ];
    expect(
      (await Promise.all(refused)).map(({ body }) => `${body.code} ${body.errors[0].field}`),
    ).toEqual([
      'unknown_task after',
      'invalid_request to',
      'invalid_request paths',
      'unknown_task ids',
      'invalid_request wait',
    ]);
    await project.post('session/start', { agent_name: 'a', roles: ['reviewer'] });
    expect((await tryCreate({ to: 'b', role: 'reviewer' })).body.warnings).toMatchObject([
      { code: 'role_not_started', detail: expect.stringContaining('named b') },
    ]);
    expect((await tryCreate({ to: 'later', role: 'reviwer' })).body.warnings).toMatchObject([
      { code: 'recipient_not_started' },
      { code: 'role_not_started', detail: expect.stringContaining('Did you mean "reviewer"?') },
    ]);
  });
});
