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

/** A private server on loopback, with fsync on. `settings` are postgresql.conf parameters. */
export async function startPostgres(settings = {}, { copyOf } = {}) {
  if (!findProgram('initdb')) throw new Error('PostgreSQL is not installed: initdb was not found.');
  const owner = unprivileged();
  const port = await freePort();
  const [maker, ...options] = copyOf
    ? ['pg_basebackup', `--dbname=${copyOf.url}`, '--checkpoint=fast']
    : ['initdb', '--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C'];
  const init = await run(findProgram(maker), ['--pgdata=data', '--no-sync', ...options], owner);
  if (init.code !== 0) throw new Error(init.stderr);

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
