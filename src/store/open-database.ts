import pg from 'pg';
import { AbstractLogger, DataSource } from 'typeorm';
import { MIGRATIONS } from '../../migrations/index.js';
import type { Log } from '../core/log.js';
import type { Settings } from '../core/settings.js';
import { StartupError } from '../protocol/problem.js';
import type { Catalogue } from './catalogue.js';
import { PooledClient } from './connection.js';
import type { DatabaseStatus } from './database-status.js';
import { Database } from './database.js';
import { openEmbeddedDatabase, type EmbeddedDatabase } from './embedded/embedded-database.js';
import { migrate } from './migrate.js';
import { explainServerFailure, serverOptions } from './server-url.js';

const { INT8, TIMESTAMPTZ } = pg.types.builtins;
const parseTime = pg.types.getTypeParser(TIMESTAMPTZ) as (text: string) => Date;

/** Ids and counts arrive as numbers, and times as instants. */
const types = new pg.TypeOverrides();
types.setTypeParser(INT8, Number);
types.setTypeParser(TIMESTAMPTZ, (text: string) => parseTime(text).toISOString());

/** TypeORM's own logger prints failures to the console, beside our one-line explanation. */
class SilentLogger extends AbstractLogger {
  protected writeLog(): void {}
}

function embeddedOptions(embedded: EmbeddedDatabase): pg.PoolConfig {
  return {
    stream: () => embedded.openSocket(),
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    max: 1,
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: 15_000,
  };
}

function explain(error: unknown, embedded: EmbeddedDatabase | undefined): StartupError {
  if (error instanceof StartupError) return error;
  return embedded
    ? new StartupError(`Cannot prepare the embedded database (${(error as Error).message}).`)
    : explainServerFailure(error);
}

/** Connects to PostgreSQL, or opens the embedded database, and migrates it. */
export async function openDatabase(
  { databaseUrl, dataDir }: Settings,
  catalogue: Catalogue,
  status: DatabaseStatus,
  log: Log,
): Promise<Database> {
  const embedded = databaseUrl
    ? undefined
    : await openEmbeddedDatabase(dataDir, (failure) => status.report(failure));
  const options = embedded
    ? embeddedOptions(embedded)
    : { ...serverOptions(databaseUrl!), max: 10 };
  const source = new DataSource({
    type: 'postgres',
    driver: pg,
    schema: 'agent_mail',
    entities: catalogue.entities,
    migrations: MIGRATIONS,
    installExtensions: false,
    logger: new SilentLogger(),
    extra: { ...options, types, pipeline: true, Client: PooledClient },
    // An idle client that breaks is dropped by the pool; the next call reports the outage.
    poolErrorHandler: () => {},
  });
  try {
    await source.initialize();
    await migrate(source, catalogue);
    return new Database(source, embedded, status, log);
  } catch (error) {
    if (source.isInitialized) await source.destroy();
    await embedded?.close();
    throw explain(error, embedded);
  }
}
