import { outcomeOf } from '../support/client.js';
import { openStream } from '../support/event-stream.js';
import { newDatabase } from '../support/postgres.js';
import { eventually, range } from '../support/processes.js';
import { startService, untilWaiting } from '../support/service.js';
import { describeEachDatabase } from '../support/suites.js';

/** Calls wait on `there`, and are woken by writes to `here`. */
function waiting(startInstances) {
  let instances;
  let here;
  let there;
  beforeAll(async () => {
    instances = await startInstances();
  });
  afterAll(() => Promise.all(instances.map(({ program }) => program.stop())));
  beforeEach(async () => {
    here = await instances[0].newProject('lead', 'api', 'web', 'db');
    there = here.via(instances.at(-1));
    await untilWaiting(there, 0);
  });
  const untilQueued = (...names) =>
    eventually(
      async () =>
        (await here.get('files/waiters')).waiters.map(({ agent_name }) => agent_name).join() ===
        names.join(),
    );

  it('an inbox answers when min_count messages have come', async () => {
    const inbox = there.inbox('lead', { wait: 60, min_count: 2 });
    await untilWaiting(there, 1);
    for (const worker of ['api', 'web']) await here.send(worker, 'lead');
    expect(await inbox).toMatchObject({ timed_out: false, messages: [{ id: 2 }, { id: 1 }] });
  });

  it('an inbox with only read mail times out with 200', async () => {
    await here.post('mail/read', {
      agent_name: 'lead',
      message_id: (await here.send('api', 'lead')).id,
    });
    expect(await there.inbox('lead', { wait: 1 })).toMatchObject({ timed_out: true, messages: [] });
  });

  it('a message answers when every `to` has acked', async () => {
    const { id } = await here.send('lead', ['api', 'web'], { cc: 'db', ack_required: true });
    const acked = there.get(`mail/messages/${id}`, { wait: 60 });
    await untilWaiting(there, 1);
    for (const agent_name of ['api', 'web'])
      await here.post('mail/ack', { agent_name, message_id: id });
    const { timed_out, receipts } = await acked;
    expect([timed_out, receipts.filter(({ acked_at }) => acked_at).length]).toEqual([false, 2]);
  });

  it('the log answers with the type asked for', async () => {
    const page = there.get('events', { type: 'reservation.granted', wait: 60 });
    await untilWaiting(there, 1);
    await here.send('api', 'web');
    await here.reserve('api', 'a.ts');
    expect((await page).events).toMatchObject([{ type: 'reservation.granted' }]);
  });

  it('a follower of after_id misses and repeats nothing', async () => {
    const sending = Promise.all(
      range(60).map((index) => (index % 2 ? here : there).send('api', 'lead')),
    );
    const seen = [];
    while (seen.length < 60)
      seen.push(
        ...(await there.inbox('lead', { after_id: seen.at(-1) ?? 0, wait: 60 })).messages.map(
          ({ id }) => id,
        ),
      );
    await sending;
    expect(seen).toEqual(range(60).map((index) => index + 1));
  });

  it('a stream starts from now, and resumes from Last-Event-ID', async () => {
    const live = await openStream(there);
    await here.send('api', 'web');
    await eventually(() => live.events.length === 1);
    live.close();
    await here.reserve('api', 'a.ts');
    const resumed = await openStream(there, { after: 0 }, { 'last-event-id': live.events[0].id });
    await eventually(() => resumed.events.length > 0);
    resumed.close();
    expect([...live.events, ...resumed.events]).toMatchObject([
      { id: 6, seq: 6, type: 'message.sent' },
      { id: 7, type: 'reservation.granted' },
    ]);
  });

  it('a stream gives exactly what the log has, however fast events come', async () => {
    const streams = await Promise.all([here, there].map((project) => openStream(project)));
    for (const round of range(5))
      await Promise.all(
        range(round * 5 + 1).map((index) =>
          (index % 3 ? here : there).send('api', 'web', { body_md: '- [ ] Test' }),
        ),
      );
    const logged = (await here.events('message.sent')).map((event) => ({
      id: event.seq,
      ...event,
    }));
    await eventually(() => streams.every(({ events }) => events.length >= logged.length));
    for (const { events, close } of streams) {
      close();
      expect(events).toEqual(logged);
    }
  });

  it('a long line is served in order, whichever instance each waits on', async () => {
    const names = range(12).map((index) => `worker-${index}`);
    await here.reserve('lead', 'a.ts');
    const turns = [];
    for (const [index, agent_name] of names.entries()) {
      const project = index % 3 ? here : there;
      await project.post('session/start', { agent_name });
      const paths = [['a.ts'], ['*.ts'], ['a.ts', `${index}.md`], ['**/a.ts']][index % 4];
      turns.push(
        project.reserve(agent_name, paths, { wait: 60 }).then(() => project.release(agent_name)),
      );
      await untilQueued(...names.slice(0, index + 1));
    }
    await Promise.all([here.release('lead'), ...turns]);
    const holders = (await here.events('reservation.granted')).map(({ agent_name }) => agent_name);
    expect([...new Set(holders)]).toEqual(['lead', ...names]);
  });

  it('a retry that waits beside its first call leaves the line with it', async () => {
    await here.reserve('lead', 'a.ts');
    const calls = [here, there].map((project) =>
      project.reserve('api', 'a.ts', { wait: 60, idempotency_key: 'once' }),
    );
    await untilQueued('api', 'api');
    await here.release('lead');
    const [first, second] = await Promise.all(calls);
    expect([second, (await here.get('files/waiters')).waiters]).toEqual([first, []]);
  });

  it('nobody gives way to a blocked waiter for a folder of the same name', async () => {
    await here.reserve('lead', '**/*.cs');
    const folder = there.reserve('api', 'App.Core', { wait: 60 });
    await untilQueued('api');
    await here.reserve('web', 'app.core');
    await Promise.all([here.release('web'), here.release('lead'), folder]);
  });

  it('one release lets in every waiter that can share', async () => {
    await here.reserve('lead', 'a.ts');
    const turns = ['api', 'web', 'db'].map((name) =>
      there.reserve(name, 'a.ts', { wait: 60, exclusive: false }),
    );
    await untilWaiting(there, 3);
    await Promise.all([here.release('lead'), ...turns]);
    expect(await here.reservations()).toEqual(['api a.ts', 'db a.ts', 'web a.ts']);
  });

  it('reserves are served oldest first, ahead of a newcomer', async () => {
    await here.reserve('lead', 'src/');
    const first = there.reserve('api', 'src/a.ts', { wait: 60 });
    await untilQueued('api');
    const second = here.reserve('web', 'src/*.ts', { wait: 60 });
    await untilQueued('api', 'web');
    await here.release('lead');
    expect(outcomeOf(await here.tryReserve('db', 'src/a.ts'))).toBe('409 reservation_conflict');
    await first;
    expect(await here.reservations()).toEqual(['api src/a.ts']);
    await there.release('api');
    expect(await second).toMatchObject([{ agent_name: 'web' }]);
  });

  it('a wide reserve blocks nobody while it waits, and then gets the usual refusal', async () => {
    await here.reserve('lead', 'src/a.ts');
    const wide = there.tryReserve('api', 'src/', { wait: 2 });
    await untilQueued('api');
    await here.reserve('web', 'src/b.ts');
    expect((await wide).body).toMatchObject({ code: 'reservation_conflict', conflicts: [{}, {}] });
  });

  it('a reserve gets a reservation that expires', async () => {
    const [old] = await here.reserve('lead', 'a.ts', { ttl_seconds: 1 });
    const [next] = await there.reserve('api', 'a.ts', { wait: 60 });
    expect(next.created_at >= old.expires_at).toBe(true);
  });

  it('a reserve that hung up, or whose session ended, gets nothing', async () => {
    await here.reserve('lead', 'a.ts');
    const hangUp = new AbortController();
    const gone = there
      .tryReserve('api', 'a.ts', { wait: 60 }, { signal: hangUp.signal })
      .catch(() => {});
    await untilQueued('api');
    const ended = there.tryReserve('web', 'a.ts', { wait: 60 });
    await untilQueued('api', 'web');
    hangUp.abort();
    await here.post('session/end', { agent_name: 'web' });
    await Promise.all([gone, untilQueued()]);
    await here.release('lead');
    expect((await ended).body.detail).toMatch(/session ended/);
    expect(await here.reservations()).toEqual([]);
  });

  it('a wait that would close a cycle is refused', async () => {
    await here.reserve('api', 'a.ts');
    await here.reserve('web', 'b.ts');
    const first = there.reserve('api', 'b.ts', { wait: 60 });
    await untilQueued('api');
    expect((await here.tryReserve('web', 'a.ts', { wait: 60 })).body).toMatchObject({
      code: 'deadlock',
      agents: ['web', 'api'],
    });
    await here.release('web');
    await first;
  });

  const waitingClaim = (agent_name, task_id, init) =>
    there.tryPost('tasks/claim', { agent_name, task_id, wait: 60 }, init);

  it.each([
    ['that names its task', 1],
    ['for the next task', undefined],
  ])('a claim %s stands in line between reserves, and its holder is told', async (_, taskId) => {
    await here.reserve('lead', 'a.ts');
    await here.createTask('lead', 'Work', { paths: 'a.ts' });
    const first = there.tryReserve('api', 'a.ts', { wait: 60 });
    await untilQueued('api');
    const claim = waitingClaim('web', taskId);
    await untilQueued('api', 'web');
    expect(
      await here.post('files/reserve', { agent_name: 'db', paths: 'a.ts', queue: true }),
    ).toMatchObject({ ahead: ['api', 'web'] });

    await here.release('lead');
    expect(outcomeOf(await first)).toBe('200');
    await eventually(async () =>
      (await here.subjects('api')).includes('web waits for your reservation: a.ts'),
    );
    await here.release('api');
    expect((await claim).body).toMatchObject({ task: { id: 1 }, timed_out: false });
    expect(await here.reservations()).toEqual(['web a.ts']);
    await untilQueued('db');
  });

  it('of the claims for the next task, one stands in line for each, and none once it has gone', async () => {
    await here.reserve('lead', ['a.ts', 'b.ts']);
    for (const paths of ['a.ts', 'b.ts']) await here.createTask('lead', 'Work', { paths });
    const hangUp = new AbortController();
    const claims = [];
    for (const name of ['api', 'web', 'db']) {
      claims.push(waitingClaim(name, undefined, { signal: hangUp.signal }).catch(() => {}));
      await untilWaiting(there, claims.length);
      await untilQueued(...['api', 'web'].slice(0, claims.length));
    }
    expect((await here.get('files/waiters')).waiters.map(({ task_id }) => task_id)).toEqual([1, 2]);
    await here.finish('lead', 1, { state: 'cancelled' });
    await untilQueued('web');
    hangUp.abort();
    await untilQueued();
    await here.release('lead');
    expect(await here.claim('lead')).toMatchObject({ id: 2 });
  });

  it.each([
    ['a reserve', true],
    ['a claim', false],
  ])('a cycle of a claim and a reserve refuses %s that closes it', async (_, isClaimFirst) => {
    for (const name of ['api', 'web']) await here.reserve(name, `${name}.ts`);
    await here.createTask('lead', 'Work', { paths: 'web.ts' });
    const calls = [
      ['api', () => waitingClaim('api', 1)],
      ['web', () => there.tryReserve('web', 'api.ts', { wait: 60 })],
    ];
    const [[older, begin], [younger, close]] = isClaimFirst ? calls : calls.toReversed();
    const waiting = begin();
    await untilQueued(older);
    expect((await close()).body).toMatchObject({ code: 'deadlock', agents: [younger, older] });
    await here.release(younger);
    expect(outcomeOf(await waiting)).toBe('200');
  });

  it('a claim for the next task takes over a place that another leaves, and keeps it from a younger one', async () => {
    await here.reserve('lead', 'a.ts');
    await here.createTask('lead', 'Work', { paths: 'a.ts' });
    const hangUp = new AbortController();
    waitingClaim('api', undefined, { signal: hangUp.signal }).catch(() => {});
    await untilQueued('api');
    const second = waitingClaim('web');
    await untilWaiting(there, 2);
    hangUp.abort();
    await untilQueued('web');
    const younger = waitingClaim('db', 1);
    await untilQueued('web', 'db');
    await here.release('lead');
    expect([(await second).body.task.id, outcomeOf(await younger)]).toEqual([
      1,
      '409 task_unavailable',
    ]);
  });

  it("a claim's place does not count for a task that came later", async () => {
    await here.reserve('lead', ['a.ts', 'b.ts']);
    await here.createTask('lead', 'First', { paths: 'a.ts' });
    const claim = waitingClaim('web');
    await untilQueued('web');
    await here.reserve('api', 'b.ts', { queue: true });
    await here.createTask('lead', 'Second', { paths: 'b.ts' });
    await here.release('lead', 'b.ts');
    await eventually(async () => (await here.reservations()).includes('api b.ts'));
    await here.release('lead');
    expect((await claim).body.task.id).toBe(1);
  });

  it('a claim for the next task is in a deadlock only if no other task can end its wait', async () => {
    for (const name of ['api', 'web']) await here.reserve(name, `${name}.ts`);
    await here.reserve('api', 'web.ts', { queue: true });
    await here.createTask('lead', 'Held', { paths: 'api.ts' });
    expect(outcomeOf(await waitingClaim('web'))).toBe('409 deadlock');
    await here.createTask('lead', 'Before', { to: 'db' });
    await here.createTask('lead', 'After', { after: 2 });
    const claim = waitingClaim('web');
    await untilQueued('api', 'web');
    await here.finish('db', (await here.claim('db')).id);
    expect((await claim).body.task.id).toBe(3);
  });

  it('a claim gets a task once its agent has taken the role', async () => {
    await here.createTask('lead', 'Review', { role: 'reviewer' });
    const claim = waitingClaim('web');
    await untilWaiting(there, 1);
    await here.post('session/start', { agent_name: 'web', roles: 'reviewer' });
    expect((await claim).body.task.id).toBe(1);
  }, 30_000);

  it('what a claim waits for is not renewed', async () => {
    await here.post('session/activity', { agent_name: 'api', activity: 'working' });
    await here.createTask('lead', 'Work', { paths: 'a.ts' });
    await here.reserve('api', ['a.ts', 'b.ts'], { ttl_seconds: 5 });
    expect((await waitingClaim('web')).body.task).toMatchObject({ id: 1 });
    expect(await here.reservations()).toEqual(['api b.ts', 'web a.ts']);
  });

  const endWeb = () => here.post('session/end', { agent_name: 'web' });
  it.each([
    ['an ack', 'recipient_ended', () => there.get('mail/messages/1', { wait: 60 }), endWeb],
    ['mail', 'recipient_ended', () => there.inbox('lead', { from: 'WEB', wait: 60 }), endWeb],
    [
      "an agent's own task",
      'recipient_ended',
      () => there.get('tasks', { ids: 1, wait: 60 }),
      endWeb,
    ],
    [
      'a task down a chain',
      'task_stranded',
      () => there.get('tasks', { ids: 3, wait: 60 }),
      () => here.finish('lead', 1, { state: 'cancelled' }),
    ],
  ])(
    'a wait for %s that can no longer come answers with %s',
    async (_, code, wait, spoil) => {
      await here.send('lead', ['api', 'web'], { ack_required: true });
      await here.createTask('lead', 'First', { to: 'web' });
      for (const after of [1, 2]) await here.createTask('lead', 'Later', { after });
      const answer = wait();
      await untilWaiting(there, 1);
      await spoil();
      const expected = { timed_out: true, warnings: [{ code }] };
      expect([await answer, await wait()]).toMatchObject([expected, expected]);
    },
    30_000,
  );

  it('a claim of a task that is stranded down a chain is refused at once', async () => {
    await here.createTask('lead', 'First');
    for (const after of [1, 2]) await here.createTask('lead', 'Later', { after });
    await here.finish('lead', 1, { state: 'cancelled' });
    expect((await waitingClaim('web', 3)).body.detail).toBe(
      'Task 3 comes after task 1, which is cancelled.',
    );
  });

  it('a cycle that a handoff closes refuses its youngest waiter', async () => {
    await here.reserve('lead', 'b.ts');
    await here.reserve('api', 'a.ts');
    const older = there.reserve('api', 'b.ts', { wait: 60 });
    await untilQueued('api');
    const younger = here.tryReserve('web', 'a.ts', { wait: 60 });
    await untilQueued('api', 'web');
    await here.post('files/handoff', { agent_name: 'lead', to: 'web', subject: 'Yours' });
    expect(outcomeOf(await younger)).toBe('409 deadlock');
    await here.release('web');
    await older;
  });
}

describeEachDatabase('waiting', (isServer) => {
  if (!isServer) return waiting(async () => [await startService()]);
  describe.each([true, false])('across instances, with notifications %s', (NOTIFICATIONS) =>
    waiting(async () => {
      const DATABASE_URL = await newDatabase();
      return Promise.all(range(2).map(() => startService({ DATABASE_URL, NOTIFICATIONS })));
    }),
  );
});
