import { openEmbeddedDatabase } from '../../dist/src/store/embedded/embedded-database.js';
import { newDatabase, query } from './postgres.js';
import { dataFolder } from './service.js';
import { describeEachDatabase } from './suites.js';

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
  describeEachDatabase(title, (isServer) =>
    body(async () => {
      if (isServer) {
        const DATABASE_URL = await newDatabase({ isEmpty: true });
        return { settings: { DATABASE_URL }, sql: (text) => query(DATABASE_URL, text) };
      }
      const DATA_DIR = dataFolder('', { isEmpty: true });
      return { settings: { DATA_DIR }, sql: (text) => queryFolder(DATA_DIR, text) };
    }, isServer),
  );
}
