// The thread that runs PGlite. It ends at the first sign that PostgreSQL has given up.
import { on } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite, type Extension } from '@electric-sql/pglite';
import type { EngineData, EngineReply, EngineRequest } from './engine.js';
import { fsyncWhileOpening } from './flushing.js';

const SERVER_SETTINGS = [
  'wal_sync_method=fsync',
  'max_wal_size=128MB',
  'min_wal_size=32MB',
  'shared_buffers=64MB',
  // Lesser messages can quote a caller's text.
  'log_min_messages=fatal',
  'log_line_prefix=',
];

/** The status with which PGlite unwinds an ordinary SQL error. */
const SQL_ERROR = 100;

interface EmscriptenModule {
  NODEFS: {
    stream_ops: Record<'read' | 'write', (...args: unknown[]) => number> & {
      fsync?: (stream: { nfd?: number; node: unknown }) => number;
    };
    realPath(node: unknown): string;
  };
}

const { dataDir, isNew, progress } = workerData as EngineData;
const reply = (message: EngineReply): void => parentPort!.postMessage(message);

function stop(error: unknown): never {
  reply({ failure: (error as Partial<Error>).message ?? String(error) });
  // In a worker this ends only the thread, and PGlite cannot catch it.
  process.exit(1);
}

/** Unset once it is open. A new database is flushed as a whole, afterwards. */
let fsyncAtFirst: ((path: string) => void) | undefined;

/** Adds the fsync that PGlite lacks, and counts reads and writes as signs of life. */
function extendFileSystem({ NODEFS }: EmscriptenModule): void {
  const { stream_ops } = NODEFS;
  stream_ops.fsync = ({ nfd, node }) => {
    // A directory is opened without a descriptor.
    if (nfd === undefined) return 0;
    if (fsyncAtFirst) fsyncAtFirst(NODEFS.realPath(node));
    else fs.fsyncSync(nfd);
    return 0;
  };
  for (const name of ['read', 'write'] as const) {
    const transfer = stream_ops[name];
    stream_ops[name] = (...args) => {
      const bytes = transfer(...args);
      Atomics.add(progress, 0, 1);
      return bytes;
    };
  }
}

/** Runs just before PGlite would make an empty database over whatever is left of the old one. */
function requireDatabase(): void {
  if (!isNew && !fs.existsSync(join(dataDir, 'PG_VERSION'))) stop('its file PG_VERSION is missing');
}

/** This reaches into Emscripten, so PGlite stays pinned. */
const fileSystem: Extension = {
  name: 'file-system',
  setup: (_db, options: { preRun: unknown[] }) =>
    Promise.resolve({
      emscriptenOpts: {
        ...options,
        preRun: [...options.preRun, extendFileSystem, requireDatabase],
      },
    }),
};

/** PGlite swallows a crash of PostgreSQL, and then calls it again for ever. */
function stopOnCrash({ Module }: PGlite): void {
  const step = Module._PostgresMainLoopOnce;
  Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== SQL_ERROR) stop(error);
      throw error;
    }
  };
}

async function open(): Promise<PGlite> {
  const withFsync = PGlite.defaultStartParams.filter((parameter) => parameter !== '-F');
  fsyncAtFirst = isNew ? () => {} : fsyncWhileOpening(dataDir);
  const db = await PGlite.create({
    dataDir,
    extensions: { fileSystem },
    startParams: [...withFsync, ...SERVER_SETTINGS.flatMap((setting) => ['-c', setting])],
    onStderr: (line) => {
      const cause = /^(?:FATAL|PANIC):\s+(.*)/.exec(line)?.[1];
      return cause !== undefined && stop(cause);
    },
  });
  if (!isNew) fsyncAtFirst = undefined;
  stopOnCrash(db);
  return db;
}

async function handle(db: PGlite, request: EngineRequest): Promise<Uint8Array> {
  const replies: Buffer[] = [];
  if (request === 'close') await db.close();
  else if (request === 'reset') {
    if (db.isInTransaction()) await db.exec('ROLLBACK');
    await db.exec('DEALLOCATE ALL');
  } else
    await db.execProtocolRawStream(request, {
      onRawData: (data) => replies.push(Buffer.from(data)),
    });
  return Buffer.concat(replies);
}

try {
  const db = await open();
  reply({ bytes: new Uint8Array() });
  for await (const [request] of on(parentPort!, 'message'))
    reply({ bytes: await handle(db, request as EngineRequest) });
} catch (error) {
  stop(error);
}
