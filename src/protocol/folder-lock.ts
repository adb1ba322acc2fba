import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { uptime } from 'node:os';
import { basename, join } from 'node:path';
import { StartupError } from './problem.js';

export class FolderInUse extends StartupError {}

export interface FolderLock {
  /** False once its lock file was removed, after which another process may take the folder. */
  isHeld(): boolean;
  release(): Promise<void>;
}

/**
 * A socket's path may have only about 100 bytes, so it is named from within its folder. `use` must
 * not wait: the whole process is in that folder meanwhile.
 */
function within<T>(folder: string, use: () => T): T {
  let before: string;
  try {
    process.chdir((before = process.cwd()));
  } catch {
    // A working folder that was deleted, or is another user's, cannot be returned to.
    before = '/';
  }
  process.chdir(folder);
  try {
    return use();
  } finally {
    process.chdir(before);
  }
}

/** Whether the process of a lock file still runs, though its socket's file was removed or left out of a copy. */
async function outlivesSocket(lockFile: string, address: string): Promise<boolean> {
  const madeAt = statSync(lockFile, { throwIfNoEntry: false })?.mtimeMs;
  // A named pipe has no file, and is gone only with its process.
  if (madeAt === undefined || process.platform === 'win32') return false;
  const sockets = await readFile('/proc/net/unix', 'utf8').catch(() => undefined);
  if (sockets) return sockets.includes(basename(address));
  if (madeAt < Date.now() - uptime() * 1000) return false;
  throw new StartupError(
    `Cannot tell whether the agent-mail process that wrote ${lockFile} still runs, as its socket is gone: stop that process if it does, and then delete that file.`,
  );
}

/** Whether a lock file's process is alive. It is sent the word, if there is one. */
async function reach(lockFiles: string, lockFile: string, word?: string): Promise<boolean> {
  const address = await readFile(lockFile, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!address) return false;
  const socket = within(lockFiles, () => connect({ path: address }));
  try {
    await once(socket, 'connect');
    if (word) await once(socket.end(word), 'finish');
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' ? await outlivesSocket(lockFile, address) : code !== 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

/** Each lock file, and whether its process is alive. */
async function reachLockFiles(folder: string, word?: string): Promise<[string, boolean][]> {
  const lockFiles = join(folder, 'lock');
  const names = await readdir(lockFiles).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw error;
  });
  return Promise.all(
    names
      .filter((name) => name.endsWith('.claim'))
      .map((name) => join(lockFiles, name))
      .map(async (lockFile): Promise<[string, boolean]> => [
        lockFile,
        await reach(lockFiles, lockFile, word),
      ]),
  );
}

export const hasOwner = async (folder: string): Promise<boolean> =>
  (await reachLockFiles(folder)).some(([, isAlive]) => isAlive);

/** Gives whether there was an owner to ask. Unlike a process id, a socket cannot have passed to another program. */
export const askOwnerToStop = async (folder: string): Promise<boolean> =>
  (await reachLockFiles(folder, 'stop')).some(([, isAlive]) => isAlive);

async function removeLockFile(lockFile: string): Promise<void> {
  await rm(lockFile, { force: true });
  await rm(lockFile.replace(/claim$/, 'sock'), { force: true });
}

async function requireNoRival(folder: string, ownFile: string): Promise<void> {
  for (const [lockFile, isAlive] of await reachLockFiles(folder)) {
    if (lockFile === ownFile) continue;
    if (isAlive)
      throw new FolderInUse(
        `Another agent-mail process is using ${folder}: use that one, stop it, or set AGENT_MAIL_DATA_DIR to another folder.`,
      );
    await removeLockFile(lockFile);
  }
}

/**
 * Makes this process the folder's only owner. The lock is made of files in that folder alone.
 *
 * A lock file counts while its socket listens. The kernel closes the socket of a process that dies
 * and keeps that of one that sleeps, which neither a process id nor a timestamp can tell apart.
 * Each process writes its file before it looks, so of two that race at least one sees the other.
 */
export async function lockFolder(
  folder: string,
  onStopAsked = (): void => {},
): Promise<FolderLock> {
  const lockFiles = join(folder, 'lock');
  const name = randomBytes(6).toString('hex');
  const address = process.platform === 'win32' ? `\\\\.\\pipe\\agent-mail-${name}` : `${name}.sock`;
  const lockFile = join(lockFiles, `${name}.claim`);

  await mkdir(lockFiles, { recursive: true, mode: 0o700 });
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', onStopAsked)
      .unref(),
  ).unref();
  const release = (): Promise<void> => removeLockFile(lockFile).finally(() => server.close());
  try {
    await once(
      within(lockFiles, () => server.listen({ path: address })),
      'listening',
    );
    await writeFile(`${lockFile}.new`, address);
    await rename(`${lockFile}.new`, lockFile);
    await requireNoRival(folder, lockFile);
  } catch (error) {
    await release();
    throw error;
  }
  return { isHeld: () => existsSync(lockFile), release };
}
