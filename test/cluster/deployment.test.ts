import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { outcomeOf } from '../support/client.js';
import { runGuide } from '../support/guide.js';
import { query, startPostgres } from '../support/postgres.js';
import { eventually, freePort, launch, range, run } from '../support/processes.js';
import { findProgram, unprivileged } from '../support/programs.js';
import { launchService, startService, untilWaiting } from '../support/service.js';
import { describeOnPostgres, describeWith } from '../support/suites.js';

const stop = (...instances) => Promise.all(instances.map(({ program }) => program.stop()));

describeOnPostgres('deployment', () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });

  it('instances start together on an empty database, and a race among them has one winner', async () => {
    const DATABASE_URL = await postgres.createDatabase();
    const instances = await Promise.all(range(4).map(() => startService({ DATABASE_URL })));
    const agents = range(20).map((index) => instances[index % 4].in('/shop'));
    await Promise.all(
      agents.map((agent, index) => agent.post('session/start', { agent_name: `a${index}` })),
    );
    const tries = await Promise.all(
      agents.map((agent, index) => agent.tryReserve(`a${index}`, 'a.ts')),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(409)]);
    await stop(...instances);
  });

  it("an ordinary user's schema sits beside another application's tables", async () => {
    const url = await postgres.createDatabase();
    await query(
      url,
      `CREATE ROLE mail LOGIN; CREATE TABLE events AS SELECT 'theirs' AS owner; CREATE TABLE migrations ()`,
    );
    const DATABASE_URL = url.replace('postgres@', 'mail@');
    const refused = launchService({ DATABASE_URL, PORT: 0 });
    expect([await refused.exited, refused.output]).toEqual([
      1,
      expect.stringContaining('CREATE SCHEMA agent_mail'),
    ]);

    await query(url, 'CREATE SCHEMA agent_mail AUTHORIZATION mail');
    const service = await startService({ DATABASE_URL });
    await runGuide(service.url);
    expect((await service.in('/path/to/project').post('admin/verify')).ok).toBe(true);
    expect(
      await query(url, `SELECT DISTINCT schemaname FROM pg_tables WHERE tableowner = 'mail'`),
    ).toEqual([{ schemaname: 'agent_mail' }]);
    expect(await query(url, 'SELECT * FROM events')).toEqual([{ owner: 'theirs' }]);
    await stop(service);
  });

  it("the database's own date style, time zone and isolation level change nothing", async () => {
    const url = await postgres.createDatabase();
    for (const setting of [
      `DateStyle = 'German'`,
      `TimeZone = 'Asia/Kathmandu'`,
      `default_transaction_isolation = 'serializable'`,
    ])
      await query(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET ${setting}`);
    const service = await startService({ DATABASE_URL: url });
    const { reservations } = (await runGuide(service.url))[9];
    expect(Math.round((Date.parse(reservations[0].expires_at) - Date.now()) / 3_600_000)).toBe(1);
    await stop(service);
  });

  it.each([
    ['?sslmode=prefer', /^agent-mail: .*write sslmode=disable.*\n$/],
    ['_absent', /^agent-mail: .*create that database.*\n$/],
  ])('a URL that ends in %s is told what to write', async (ending, remedy) => {
    const refused = launchService({ DATABASE_URL: postgres.url + ending, PORT: 0 });
    expect([await refused.exited, refused.output]).toEqual([1, expect.stringMatching(remedy)]);
  });

  it.each([
    [
      'schema',
      `INSERT INTO agent_mail.migrations (timestamp, name) VALUES (9999999999999, 'Later')`,
    ],
    ['projection', `UPDATE agent_mail.revisions SET revision = revision + 1 WHERE name = 'mail'`],
    ['type of event', `INSERT INTO agent_mail.revisions VALUES ('later.happened', 1)`],
  ])('a newer %s is refused, while running and at start', async (_, upgrade) => {
    const DATABASE_URL = await postgres.createDatabase();
    const service = await startService({ DATABASE_URL });
    const project = await service.newProject('api');
    await query(DATABASE_URL, upgrade);
    expect((await project.tryReserve('api', 'a.ts')).body).toMatchObject({
      status: 503,
      detail: expect.stringMatching(/upgrade/),
    });
    await eventually(async () => outcomeOf(await project.tryGet('agents')) === '503 unavailable');
    const late = launchService({ DATABASE_URL, PORT: 0 });
    expect([await late.exited, late.output]).toEqual([
      1,
      expect.stringMatching(/upgrade this instance/),
    ]);
    await stop(service);
  });
});

describeWith(['initdb', 'openssl'], 'over TLS', () => {
  it('it checks the certificate and encrypts every connection', async () => {
    const owner = unprivileged();
    const [key, certificate] = ['key', 'crt'].map((name) => join(owner.cwd, name));
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    await run('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], owner);
    chmodSync(key, 0o600);
    const { url } = await startPostgres({
      ssl: 'on',
      ssl_key_file: key,
      ssl_cert_file: certificate,
    });
    const verified = `${url.replace('127.0.0.1', 'localhost')}?sslmode=verify-full`;

    const untrusting = launchService({ DATABASE_URL: verified, PORT: 0 });
    expect([await untrusting.exited, untrusting.output]).toEqual([
      1,
      expect.stringMatching(/certificate.*sslrootcert/),
    ]);
    // As if its authority were a public one.
    process.env.NODE_EXTRA_CA_CERTS = certificate;
    for (const option of ['sslrootcert=system', 'sslmode=prefer']) {
      const trusting = await startService({ DATABASE_URL: verified.replace(/(?<=\?).*/, option) });
      expect(trusting.program.stderr).toBe('');
      await stop(trusting);
    }
    delete process.env.NODE_EXTRA_CA_CERTS;

    const service = await startService({ DATABASE_URL: `${verified}&sslrootcert=${certificate}` });
    await runGuide(service.url);
    expect(
      await query(
        url,
        `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'agent-mail'`,
      ),
    ).toEqual([{ ssl: true }]);
    await stop(service);
  });
});

describeWith(['initdb', 'pgbouncer'], 'through PgBouncer in transaction mode', () => {
  it('it migrates, writes, wakes waiters and verifies', async () => {
    const [postgres, port, owner] = [await startPostgres(), await freePort(), unprivileged()];
    writeFileSync(
      join(owner.cwd, 'pgbouncer.ini'),
      [
        '[databases]',
        `* = host=127.0.0.1 port=${postgres.port} user=postgres`,
        '[pgbouncer]',
        'listen_addr = 127.0.0.1',
        `listen_port = ${port}`,
        'unix_socket_dir =',
        'auth_type = any',
        'pool_mode = transaction',
        'default_pool_size = 3',
        'server_round_robin = 1',
      ].join('\n'),
    );
    const pooler = launch(findProgram('pgbouncer'), ['pgbouncer.ini'], owner);
    await eventually(() => pooler.output.includes('process up'));
    const DATABASE_URL = `postgres://postgres@127.0.0.1:${port}/postgres`;
    const [one, two] = await Promise.all(range(2).map(() => startService({ DATABASE_URL })));

    await runGuide(one.url);
    const project = await one.newProject('api', 'web');
    const inbox = project.via(two).inbox('web', { wait: 60, min_count: 300 });
    await untilWaiting(two, 1);
    const writer = async (index) => {
      for (const round of range(10)) {
        const agent = project.via(index % 2 ? one : two);
        await agent.send('api', 'web', {
          thread_id: `t${round}`,
          idempotency_key: `${index} ${round}`,
        });
        await agent.reserve('api', `${index}.ts`);
      }
    };
    await Promise.all(range(30).map(writer));
    expect(await inbox).toMatchObject({ timed_out: false, counts: { total: 300 } });
    await project.post('admin/rebuild');
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
    await stop(one, two);
  });
});
