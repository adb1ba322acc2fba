import fs from 'node:fs';
import { join } from 'node:path';
import { PGlite, type Extension } from '@electric-sql/pglite';
import { StartupError } from '../../core/problem.js';
import { lockFolder } from './folder-lock.js';
import { PgliteSocket } from './pglite-socket.js';

export interface EmbeddedDatabase {
  openSocket(): PgliteSocket;
  close(): Promise<void>;
}

interface EmscriptenModule {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

function addFsync({ NODEFS }: EmscriptenModule): void {
  NODEFS.stream_ops.fsync = ({ nfd }) => {
    // A directory is opened without a descriptor.
    if (nfd !== undefined) fs.fsyncSync(nfd);
    return 0;
  };
}

/** PGlite's file system has no fsync. This reaches into Emscripten, so PGlite stays pinned. */
const durableWrites: Extension = {
  name: 'durable-writes',
  setup: (_db, options: { preRun: unknown[] }) =>
    Promise.resolve({ emscriptenOpts: { ...options, preRun: [...options.preRun, addFsync] } }),
};

const SERVER_SETTINGS = [
  'wal_sync_method=fsync',
  'max_wal_size=128MB',
  'min_wal_size=32MB',
  'shared_buffers=64MB',
];

function openPglite(dataDir: string): Promise<PGlite> {
  const withFsync = PGlite.defaultStartParams.filter((parameter) => parameter !== '-F');
  const startParams = [...withFsync, ...SERVER_SETTINGS.flatMap((setting) => ['-c', setting])];
  return PGlite.create({ dataDir, extensions: { durableWrites }, startParams });
}

function syncToDisk(path: string): void {
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder && process.platform === 'win32') return;
  const descriptor = fs.openSync(path, isFolder ? 'r' : 'r+');
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** A kill during initialisation leaves a folder that never opens, so it happens aside. */
async function initialise(folder: string, dataDir: string): Promise<void> {
  const aside = `${dataDir}.new`;
  fs.rmSync(aside, { recursive: true, force: true });
  await (await openPglite(aside)).close();
  for (const name of fs.readdirSync(aside, { recursive: true, encoding: 'utf8' }))
    syncToDisk(join(aside, name));
  fs.renameSync(aside, dataDir);
  syncToDisk(folder);
}

export async function openEmbeddedDatabase(folder: string): Promise<EmbeddedDatabase> {
  const dataDir = join(folder, 'database');
  let unlock: (() => Promise<void>) | undefined;
  try {
    const release = (unlock = await lockFolder(folder));
    if (!fs.existsSync(dataDir)) await initialise(folder, dataDir);
    const db = await openPglite(dataDir);
    return { openSocket: () => new PgliteSocket(db), close: () => db.close().finally(release) };
  } catch (error) {
    await unlock?.();
    if (error instanceof StartupError) throw error;
    throw new StartupError(
      `Cannot open the embedded database in ${folder} (${(error as Error).message}): set AGENT_MAIL_DATA_DIR to a folder that you can write to.`,
    );
  }
}
