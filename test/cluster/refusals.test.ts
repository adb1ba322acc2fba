import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { query, startPostgres } from '../support/postgres.js';
import { eventually, range, sleep } from '../support/processes.js';
import { startRelay } from '../support/relay.js';
import { startService, untilHealthy, warningsOf } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

const setReadOnly = async ({ url }, value) => {
  await query(url, `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
  await query(url, 'SELECT pg_reload_conf()');
};

describeOnPostgres('a server that refuses work', () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });

  const failWith = (state) => ({
    begin: (url) =>
      query(
        url,
        `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ${state}; END';
         CREATE TRIGGER fail BEFORE INSERT ON agent_mail.events EXECUTE FUNCTION fail()`,
      ),
    end: (url) => query(url, 'DROP FUNCTION fail CASCADE'),
  });

  it.each([
    [
      'is read-only',
      { begin: () => setReadOnly(postgres, 'on'), end: () => setReadOnly(postgres, 'off') },
    ],
    ['disk is full', failWith('disk_full')],
    ['cannot read or write', failWith('io_error')],
    ['privilege', failWith('insufficient_privilege')],
  ])('writes and health say "%s", it is logged once, and reads go on', async (cause, fault) => {
    const url = await postgres.createDatabase();
    const service = await startService({ DATABASE_URL: url });
    const project = await service.newProject('api', 'web');
    await project.post('session/start', { agent_name: 'web', session_id: 's' });
    await project.reserve('api', 'a.ts');
    const refusal = { status: 503, detail: expect.stringContaining(cause) };

    await fault.begin(url);
    await eventually(async () => (await project.trySend('api', 'web')).status !== 200);
    expect((await project.trySend('api', 'web')).body).toMatchObject(refusal);
    for (let turn = 0; turn < 7; turn++, await sleep(500)) {
      expect((await service.fetch('health')).body).toMatchObject(refusal);
      await project.inbox('web');
      await project.get('agents/api');
      expect((await project.get('agents', { session_id: 's' })).agents).toHaveLength(1);
      const check = { paths: 'a.ts', idempotency_key: `${turn}` };
      expect((await project.post('files/check', check)).conflicts).toHaveLength(1);
    }
    expect(warningsOf(service)).toEqual([refusal.detail]);

    await fault.end(url);
    await untilHealthy(service);
    await project.send('api', 'web');
    expect(await query(url, 'SELECT DISTINCT project_id FROM agent_mail.events')).toHaveLength(1);
    await service.program.stop();
  });

  it.each([1, 3])('calls queue for %i connections', async (limit) => {
    const url = await postgres.createDatabase();
    const user = `tight${limit}`;
    await query(
      url,
      `CREATE ROLE ${user} LOGIN CONNECTION LIMIT ${limit};
       CREATE SCHEMA agent_mail AUTHORIZATION ${user};
       REVOKE TEMP ON DATABASE ${new URL(url).pathname.slice(1)} FROM PUBLIC`,
    );
    const service = await startService({ DATABASE_URL: url.replace('postgres@', `${user}@`) });
    const project = await service.newProject('api');
    const work = async () => {
      for (const turn of range(10))
        await (turn % 2 ? project.inbox('api') : project.send('api', 'api'));
    };
    await Promise.all(range(20).map(work));
    expect((await project.inbox('api')).counts.total).toBe(100);

    for (const route of ['admin/verify', 'admin/rebuild']) {
      expect((await project.tryPost(route)).body).toMatchObject({
        status: 503,
        hint: expect.stringContaining('GRANT TEMP'),
      });
    }
    expect((await service.fetch('health')).status).toBe(200);
    expect(warningsOf(service)).toEqual([expect.stringContaining('calls will queue')]);
    await service.program.stop();
  });

  it('after a failover, no connection stays with the demoted server', async () => {
    const demoted = await startPostgres();
    const relay = await startRelay(demoted.url);
    const service = await startService({ DATABASE_URL: relay.url });
    const project = await service.newProject('api');
    await Promise.all(range(30).map(() => project.inbox('api')));

    const promoted = await startPostgres({}, { copyOf: demoted });
    await setReadOnly(demoted, 'on');
    await eventually(async () => (await service.fetch('health')).status === 503);
    relay.pointAt(promoted.port);
    await untilHealthy(service);
    await Promise.all(range(30).flatMap(() => [project.send('api', 'api'), project.inbox('api')]));
    expect(await query(promoted.url, 'SELECT FROM agent_mail.messages')).toHaveLength(30);
    const left = `SELECT FROM pg_stat_activity WHERE application_name = 'agent-mail'`;
    await eventually(async () => (await query(demoted.url, left)).length === 0);
    await service.program.stop();
    relay.close();
  });

  it('an instance starts on a standby, and serves its reads', async () => {
    const server = await startPostgres();
    const first = await startService({ DATABASE_URL: server.url });
    const project = await first.newProject('api');
    await project.reserve('api', 'a.ts');
    await Promise.all([first.program.stop(), server.crash()]);
    writeFileSync(join(server.owner.cwd, 'data', 'standby.signal'), '');
    await server.start();

    const second = await startService({ DATABASE_URL: server.url }, [], 503);
    expect(await project.via(second).reservations()).toEqual(['api a.ts']);
    expect((await project.via(second).trySend('api', 'api')).body.detail).toMatch(/read-only/);
    await second.program.stop();
  });
});
