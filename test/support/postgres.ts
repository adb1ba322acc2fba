import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import pg from 'pg';
import { eventually, freePort, launch, run } from './processes.js';
import { findProgram, unprivileged } from './programs.js';

export async function query(url, text, values) {
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A new database on the run's one server. By default it has the service's tables, and else none. */
export async function newDatabase({ isEmpty = false } = {}) {
  const url = process.env.TEST_POSTGRES_URL;
  if (!url) throw new Error('PostgreSQL is not installed: initdb was not found.');
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(url, `CREATE DATABASE ${name} TEMPLATE ${isEmpty ? 'template0' : 'migrated'}`);
  return url.replace(/postgres$/, name);
}

async function runAs(owner, program, args) {
  if (!findProgram(program)) throw new Error(`${program} is not installed.`);
  const { code, stderr } = await run(findProgram(program), args, owner);
  if (code !== 0) throw new Error(stderr);
}

/** The folder of a new cluster. */
export async function makeCluster() {
  const owner = unprivileged();
  const options = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C'];
  await runAs(owner, 'initdb', ['--pgdata=data', '--no-sync', ...options]);
  return join(owner.cwd, 'data');
}

/** A private server on loopback, with fsync on. `settings` are postgresql.conf parameters. */
export async function startPostgres(settings = {}, { copyOf } = {}) {
  const owner = unprivileged();
  const port = await freePort();
  if (copyOf) {
    const options = [`--dbname=${copyOf.url}`, '--checkpoint=fast'];
    await runAs(owner, 'pg_basebackup', ['--pgdata=data', '--no-sync', ...options]);
  } else {
    const cluster = process.env.TEST_CLUSTER_TEMPLATE ?? (await makeCluster());
    await runAs(owner, 'cp', ['-Rp', cluster, 'data']);
  }

  const parameters = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    ...settings,
  };
  const args = [
    '-D',
    'data',
    ...Object.entries(parameters).map(([name, value]) => `--${name}=${value}`),
  ];
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  let program;
  let databases = 0;
  const server = {
    port,
    owner,
    url: urlOf('postgres'),
    async start() {
      // SIGQUIT skips the shutdown checkpoint, so every stop is a crash.
      program = launch(findProgram('postgres'), args, { ...owner, stopSignal: 'SIGQUIT' });
      await eventually(() => {
        if (program.ended) throw new Error(program.output);
        return /ready to accept (read-only )?connections/.test(program.output);
      }, 120_000);
    },
    crash: () => program.stop(),
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(server.url, `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
  };
  await server.start();
  return server;
}
