import { openEmbeddedDatabase } from '../../dist/src/store/embedded/embedded-database.js';
import { query, startPostgres } from './postgres.js';
import { dataFolder } from './service.js';
import { describeOnPostgres } from './suites.js';

async function queryFolder(folder, text) {
  const embedded = await openEmbeddedDatabase(folder, () => {});
  try {
    return await query({ user: 'postgres', ssl: false, stream: () => embedded.openSocket() }, text);
  } finally {
    await embedded.close();
  }
}

/**
 * Runs a suite on each database. `body` gets a function that makes an empty one: `settings` start a
 * service on it, and `sql` works on it, the embedded one only while no service runs. Its second
 * argument says whether the database is a server.
 */
export function describeOnBothStorages(title, body) {
  describe(`${title}, embedded`, () =>
    body(async () => {
      const DATA_DIR = dataFolder();
      return { settings: { DATA_DIR }, sql: (text) => queryFolder(DATA_DIR, text) };
    }));
  describeOnPostgres(`${title}, on PostgreSQL`, () => {
    let server;
    beforeAll(async () => (server = await startPostgres()));
    body(async () => {
      const DATABASE_URL = await server.createDatabase();
      return { settings: { DATABASE_URL }, sql: (text) => query(DATABASE_URL, text) };
    }, true);
  });
}
