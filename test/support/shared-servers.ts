// What all the test files of a run share. They find it through these variables.
import { openEmbeddedDatabase } from '../../dist/src/store/embedded/embedded-database.js';
import { makeCluster, query, startPostgres } from './postgres.js';
import { cleanUp, tempFolder } from './processes.js';
import { findProgram } from './programs.js';
import { bundleService } from './service-bundle.js';
import { startService } from './service.js';

async function shareEmbedded() {
  const template = tempFolder();
  await (await openEmbeddedDatabase(template, () => {})).close();
  process.env.TEST_DATA_TEMPLATE = template;
  process.env.TEST_SERVICE_URL = (await startService()).url;
}

/** Tests that crash or reconfigure a server start their own, from a copy of the same new cluster. */
async function sharePostgres() {
  process.env.TEST_CLUSTER_TEMPLATE = await makeCluster();
  const server = await startPostgres({ fsync: 'off', max_connections: 400 });
  await query(server.url, 'CREATE DATABASE migrated');
  const service = await startService({ DATABASE_URL: server.url.replace(/postgres$/, 'migrated') });
  await service.program.stop('SIGTERM');
  process.env.TEST_POSTGRES_URL = server.url;
}

export async function startSharedServers() {
  const missing = ['initdb', 'pgbouncer', 'chromium', 'prlimit', 'jq', 'pre-commit'].filter(
    (name) => !findProgram(name),
  );
  if (missing.length > 0 && !process.env.CI)
    console.warn(`\nNot installed: ${missing.join(', ')}. The tests that need them are skipped.`);
  const [bundle] = await Promise.all([
    bundleService(tempFolder()),
    shareEmbedded(),
    !missing.includes('initdb') && sharePostgres(),
  ]);
  process.env.TEST_SERVICE_BUNDLE = bundle;
  return cleanUp;
}
