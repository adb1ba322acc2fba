import { chmod, mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FolderLock } from '../../protocol/folder-lock.js';
import { StartupError } from '../../protocol/problem.js';
import { Engine } from './engine.js';
import { Flush, fsyncAt } from './flushing.js';

/** The PostgreSQL inside the pinned PGlite. */
const POSTGRES_MAJOR = '19';

/** PGlite lets anyone read and write its files, so the folder must keep other users out. */
const OWNER_ONLY = 0o700;

const orNothing = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== 'ENOENT') throw error;
};

export async function hasDatabase(dataDir: string): Promise<boolean> {
  return Boolean((await readdir(dataDir).catch(orNothing))?.length);
}

/** A kill during initialisation leaves a folder that never opens, so it happens aside. */
export async function createDatabase(dataDir: string, lock: FolderLock): Promise<void> {
  const aside = `${dataDir}.new`;
  await rm(aside, { recursive: true, force: true });
  await mkdir(aside, { mode: OWNER_ONLY });
  await (await Engine.open(aside, lock, { isNew: true })).close();
  const flush = new Flush();
  for (const name of await readdir(aside, { recursive: true })) flush.add(join(aside, name));
  flush.finish();
  await rename(aside, dataDir);
  fsyncAt(dirname(dataDir));
}

export async function openExisting(dataDir: string, lock: FolderLock): Promise<Engine> {
  const major = (await readFile(join(dataDir, 'PG_VERSION'), 'utf8').catch(orNothing))?.trim();
  if (!major) throw new Error('its file PG_VERSION is missing or empty');
  if (major !== POSTGRES_MAJOR) {
    throw new StartupError(
      `The embedded database in ${dataDir} was written by PostgreSQL ${major}, and this agent-mail has PostgreSQL ${POSTGRES_MAJOR}. It is untouched. To carry it over, serve it with the agent-mail that wrote it and run \`agent-mail export --all backup.jsonl\`; then move it aside, start this one and run \`agent-mail import backup.jsonl\`.`,
    );
  }
  // Some file systems, such as a Windows drive under WSL, have no modes.
  await chmod(dataDir, OWNER_ONLY).catch(() => {});
  // A kill can leave this empty, and PostgreSQL then refuses to start.
  await rm(join(dataDir, 'postmaster.pid'), { force: true });
  return Engine.open(dataDir, lock);
}
