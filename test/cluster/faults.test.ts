import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';
import { outcomeOf } from '../support/client.js';
import { openStream } from '../support/event-stream.js';
import { query, startPostgres } from '../support/postgres.js';
import { eventually, range, sleep } from '../support/processes.js';
import { startRelay } from '../support/relay.js';
import { metric, startService, untilWaiting } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

describeOnPostgres('faults', () => {
  let postgres;
  let steady;
  beforeAll(async () => {
    postgres = await startPostgres();
    steady = await startService({ DATABASE_URL: postgres.url });
  });
  const anotherInstance = (url = postgres.url) => startService({ DATABASE_URL: url });
  const trySend = (project) =>
    project.tryPost('mail/send', { sender_name: 'api', to: 'web', subject: 'Hello' });
  const untilSent = (project) => eventually(async () => (await trySend(project)).status === 200);

  /** Makes the next write stop in mid-transaction, with its project locked, until the result is called. */
  async function holdUpWrites() {
    const blocker = new pg.Client(postgres.url);
    await blocker.connect();
    await blocker.query('BEGIN; LOCK agent_mail.events IN SHARE MODE');
    return () => blocker.end();
  }
  const untilBlocked = () =>
    eventually(
      async () => (await query(postgres.url, 'SELECT FROM pg_locks WHERE NOT granted')).length,
    );

  it('while the database is away calls get 503, and waiters outlast it', async () => {
    const project = await steady.newProject('api', 'web', 'db');
    await project.reserve('api', 'a.ts');
    const [inbox, reserve] = [
      project.inbox('web', { wait: 60 }),
      project.reserve('db', 'a.ts', { wait: 60 }),
    ];
    const stream = await openStream(project, { type: 'message.sent' });
    await eventually(async () => (await project.get('files/waiters')).waiters.length);
    await untilWaiting(steady, 3);

    await postgres.crash();
    const refusals = [
      await trySend(project),
      await project.tryGet('agents'),
      await steady.fetch('health'),
    ];
    expect(
      refusals.map((refusal) => [outcomeOf(refusal), refusal.headers.has('retry-after')]),
    ).toEqual(Array(3).fill(['503 unavailable', true]));

    await postgres.start();
    await untilSent(project);
    await project.release('api');
    expect([(await inbox).messages.length, (await reserve).length]).toEqual([1, 1]);
    await eventually(() => stream.events.length === 1);
    stream.close();
  });

  it('a link that goes silent gives 503, and then recovers', async () => {
    const relay = await startRelay(postgres.url);
    const instance = await anotherInstance(relay.url);
    const project = await instance.newProject('api', 'web');
    relay.blackHole();
    expect(
      (
        await Promise.all([trySend(project), project.tryGet('agents'), instance.fetch('health')])
      ).map(outcomeOf),
    ).toEqual(Array(3).fill('503 unavailable'));
    relay.heal();
    await untilSent(project);
    await instance.program.stop();
    relay.close();
  });

  it('an instance frozen with the project locked loses the lock', async () => {
    const instance = await anotherInstance();
    const project = await instance.newProject('api', 'web');
    const blocker = new pg.Client(postgres.url);
    await blocker.connect();
    await blocker.query('BEGIN; SELECT FROM agent_mail.projects FOR UPDATE');
    const stuck = trySend(project);
    await untilBlocked();
    instance.program.signal('SIGSTOP');
    await blocker.end();

    await untilSent(project.via(steady));
    instance.program.signal('SIGCONT');
    expect(outcomeOf(await stuck)).toBe('503 unavailable');
    await untilSent(project);
    expect((await project.inbox('web')).counts.total).toBe(2);
    await instance.program.stop();
  });

  it('an instance outlives backends that end as they connect', async () => {
    const instance = await anotherInstance(await postgres.createDatabase());
    const project = await instance.newProject('api', 'web');
    let isOver = false;
    const write = async () => {
      while (!isOver) await trySend(project);
    };
    const writers = Promise.allSettled(range(12).map(write));
    for (const round of range(60)) {
      await sleep(round % 30);
      // Frozen, it then finds a backend's greeting and its farewell in one packet.
      instance.program.signal('SIGSTOP');
      await sleep(30);
      await query(
        postgres.url,
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname LIKE 'test%'`,
      );
      await sleep(10);
      instance.program.signal('SIGCONT');
    }
    isOver = true;
    await writers;
    await untilSent(project);
    await instance.program.stop();
  });

  it('a waiter whose instance died is passed over, and holds nothing', async () => {
    const instance = await anotherInstance();
    const project = await steady.newProject('api', 'web', 'db');
    await project.reserve('api', 'a.ts');
    const lost = project
      .via(instance)
      .reserve('web', 'a.ts', { wait: 60 })
      .catch(() => {});
    await eventually(async () => (await project.get('files/waiters')).waiters.length);
    await Promise.all([instance.program.stop('SIGKILL'), lost]);
    await project.release('api');
    await project.reserve('db', 'a.ts');
    expect(await project.reservations()).toEqual(['db a.ts']);
  });

  it('SIGTERM finishes writes, answers waiters, closes streams and exits 0', async () => {
    const instance = await anotherInstance();
    const project = await instance.newProject('api', 'web', 'db');
    await project.reserve('api', 'a.ts');
    const [inbox, reserve] = [
      project.inbox('db', { wait: 60 }),
      project.tryReserve('db', 'a.ts', { wait: 60 }),
    ];
    const stream = await openStream(project);
    await eventually(async () => (await project.get('files/waiters')).waiters.length);
    await untilWaiting(instance, 3);
    const letGo = await holdUpWrites();
    const writes = Promise.all(range(5).map(() => trySend(project)));
    await eventually(async () => (await metric(instance, 'agent_mail_write_queue_depth')) === 5);

    const exited = instance.program.stop('SIGTERM');
    expect([(await inbox).timed_out, await stream.ended]).toEqual([true, 'closed']);
    await letGo();
    expect([outcomeOf(await reserve), ...(await writes).map(outcomeOf)]).toEqual([
      '503 unavailable',
      ...Array(5).fill('200'),
    ]);
    expect(await exited).toBe(0);
  });

  it('a stream whose reader stalls is dropped', async () => {
    const project = await steady.newProject('api', 'web');
    await untilWaiting(steady, 0);
    const reader = connect(steady.port, '127.0.0.1').pause();
    await once(reader, 'connect');
    reader.write(
      `GET /api/events/stream?project_path=${project.path} HTTP/1.1\r\nHost: localhost\r\n\r\n`,
    );
    await untilWaiting(steady, 1);
    for (const index of range(60))
      await project.send('api', 'web', { body_md: `${index}${'.'.repeat(250_000)}` });
    await untilWaiting(steady, 0);
    reader.destroy();
  });
});
