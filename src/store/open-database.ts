import pg from 'pg';
import { AbstractLogger, DataSource, getMetadataArgsStorage } from 'typeorm';
import { MIGRATIONS } from '../../migrations/index.js';
import type { Log } from '../core/log.js';
import { StartupError } from '../core/problem.js';
import type { Settings } from '../core/settings.js';
import { Database } from './database.js';
import type { EmbeddedDatabase } from './embedded/embedded-database.js';
import { migrate } from './migrate.js';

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

/**
 * A client that breaks fails its statements, so its error event needs no handling. But the event can
 * come in the very packet that completes the connection, and unheard it would end the process.
 */
class PooledClient extends pg.Client {
  constructor(config: pg.ClientConfig) {
    super(config);
    this.on('error', () => {});
  }
}

export function serverOptions(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: 'agent-mail',
    connectionTimeoutMillis: 4000,
    keepAlive: true,
  };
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

function remedyFor(code = ''): string {
  if (code === '42501')
    return 'let this user create the schema agent_mail, or create it for them with CREATE SCHEMA agent_mail AUTHORIZATION <user>';
  if (/CERT|SIGNATURE/.test(code))
    return "use the host name in its certificate, and add sslrootcert=<its authority's file> to AGENT_MAIL_DATABASE_URL";
  return 'check that it is running and that AGENT_MAIL_DATABASE_URL is right, or unset that to use the embedded database';
}

function explain(error: unknown): StartupError {
  if (error instanceof StartupError) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  return new StartupError(`Cannot use PostgreSQL (${message || code}): ${remedyFor(code)}.`);
}

async function openEmbedded(folder: string): Promise<EmbeddedDatabase> {
  // Loaded on demand: an instance on PostgreSQL should not pay for PGlite.
  const { openEmbeddedDatabase } = await import('./embedded/embedded-database.js');
  return openEmbeddedDatabase(folder);
}

/** Connects to PostgreSQL, or opens the embedded database, and migrates it. */
export async function openDatabase(
  { databaseUrl, dataDir }: Settings,
  log: Log,
): Promise<Database> {
  const embedded = databaseUrl ? undefined : await openEmbedded(dataDir);
  const options = embedded
    ? embeddedOptions(embedded)
    : { ...serverOptions(databaseUrl!), max: 10 };
  const source = new DataSource({
    type: 'postgres',
    driver: pg,
    schema: 'agent_mail',
    entities: getMetadataArgsStorage().tables.map(({ target }) => target),
    migrations: MIGRATIONS,
    installExtensions: false,
    logger: new SilentLogger(),
    extra: { ...options, types, pipeline: true, Client: PooledClient },
    // An idle client that breaks is dropped by the pool; the next call reports the outage.
    poolErrorHandler: () => {},
  });
  try {
    await source.initialize();
    await migrate(source);
    return new Database(source, embedded, log);
  } catch (error) {
    if (source.isInitialized) await source.destroy();
    await embedded?.close();
    throw explain(error);
  }
}
