// What all the test files of a run share. They find it through these variables.
import { openEmbeddedDatabase } from '../../dist/src/store/embedded/embedded-database.js';
import { makeCluster, query, startPostgres } from './postgres.js';
import { cleanUp, tempFolder } from './processes.js';
import { findProgram } from './programs.js';
import { bundleService } from './service-bundle.js';
import { dataFolder, startService } from './service.js';

async function migrate(settings) {
  await (await startService(settings)).program.stop('SIGTERM');
}

async function shareEmbedded() {
  process.env.TEST_EMPTY_TEMPLATE = tempFolder();
  await (await openEmbeddedDatabase(process.env.TEST_EMPTY_TEMPLATE, () => {})).close();
  const DATA_DIR = dataFolder('', { isEmpty: true });
  await migrate({ DATA_DIR });
  process.env.TEST_DATA_TEMPLATE = DATA_DIR;
  // It runs for long, so it is started as a user's is.
  process.env.TEST_SERVICE_URL = (await startService({}, ['--wasm-tier-up'])).url;
}

/** Tests that crash or reconfigure a server start their own, from a copy of the same new cluster. */
async function sharePostgres() {
  process.env.TEST_CLUSTER_TEMPLATE = await makeCluster();
  const server = await startPostgres({ fsync: 'off', max_connections: 400 });
  await query(server.url, 'CREATE DATABASE migrated');
  await migrate({ DATABASE_URL: server.url.replace(/postgres$/, 'migrated') });
  process.env.TEST_POSTGRES_URL = server.url;
}

export async function startSharedServers() {
  const missing = ['initdb', 'pgbouncer', 'chromium', 'prlimit', 'jq', 'pre-commit'].filter(
    (name) => !findProgram(name),
  );
  if (missing.length > 0 && !process.env.CI)
    console.warn(`\nNot installed: ${missing.join(', ')}. The tests that need them are skipped.`);
  process.env.TEST_SERVICE_BUNDLE = await bundleService(tempFolder());
  await Promise.all([shareEmbedded(), !missing.includes('initdb') && sharePostgres()]);
  return cleanUp;
}
