import { MigrationExecutor, type DataSource, type QueryRunner } from 'typeorm';
import { SCHEMA_VERSION } from '../../migrations/index.js';
import { StartupError } from '../protocol/problem.js';
import type { Catalogue } from './catalogue.js';
import { DATABASE_IS_NEWER, recordRevisions } from './revisions.js';

interface ServerFacts {
  version: number;
  encoding: string;
  has_schema: boolean;
}

async function prepareServer(runner: QueryRunner): Promise<void> {
  const [server] = await runner.manager.query<[ServerFacts]>(`
    SELECT current_setting('server_version_num')::integer / 10000 AS version,
           current_setting('server_encoding') AS encoding,
           EXISTS (SELECT FROM pg_namespace WHERE nspname = 'agent_mail') AS has_schema`);
  if (server.version < 15) {
    throw new StartupError(
      `The server runs PostgreSQL ${server.version}: point AGENT_MAIL_DATABASE_URL at version 15 or newer.`,
    );
  }
  if (server.encoding !== 'UTF8') {
    throw new StartupError(
      `The database's encoding is ${server.encoding}: point AGENT_MAIL_DATABASE_URL at one created with ENCODING 'UTF8'.`,
    );
  }
  // IF NOT EXISTS would still need the right to create schemas, which the user may lack.
  if (!server.has_schema) await runner.query('CREATE SCHEMA agent_mail');
}

/** Brings the schema and the revisions up to date. Instances that start together take turns. */
export async function migrate(source: DataSource, catalogue: Catalogue): Promise<void> {
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction('READ COMMITTED');
    // A transaction's lock, unlike a session's, also works through a pooler.
    await runner.query(`SELECT pg_advisory_xact_lock(hashtext('agent_mail.migrations'))`);
    await prepareServer(runner);
    await new MigrationExecutor(source, runner).executePendingMigrations();
    const [{ stored }] = await runner.manager.query<[{ stored: number }]>(
      'SELECT max(timestamp) AS stored FROM agent_mail.migrations',
    );
    if (stored > SCHEMA_VERSION) throw new StartupError(DATABASE_IS_NEWER);
    await recordRevisions(
      { rows: ({ text, values }) => runner.manager.query(text, values) },
      catalogue,
    );
    await runner.commitTransaction();
  } finally {
    await runner.release();
  }
}
