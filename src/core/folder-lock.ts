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
  /** False once its claim was removed, after which another process may take the folder. */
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

/** Whether the process of a claim still runs, though its socket's file was removed or left out of a copy. */
async function outlivesSocket(claim: string, address: string): Promise<boolean> {
  const madeAt = statSync(claim, { throwIfNoEntry: false })?.mtimeMs;
  // A named pipe has no file, and is gone only with its process.
  if (madeAt === undefined || process.platform === 'win32') return false;
  const sockets = await readFile('/proc/net/unix', 'utf8').catch(() => undefined);
  if (sockets) return sockets.includes(basename(address));
  if (madeAt < Date.now() - uptime() * 1000) return false;
  throw new StartupError(
    `Cannot tell whether the agent-mail process that wrote ${claim} still runs, as its socket is gone: stop that process if it does, and then delete that file.`,
  );
}

/** Whether a claim's process is alive. It is sent the word, if there is one. */
async function reach(claims: string, claim: string, word?: string): Promise<boolean> {
  const address = await readFile(claim, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!address) return false;
  const socket = within(claims, () => connect({ path: address }));
  try {
    await once(socket, 'connect');
    if (word) await once(socket.end(word), 'finish');
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' ? await outlivesSocket(claim, address) : code !== 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

/** Each claim's file, and whether its process is alive. */
async function reachClaims(folder: string, word?: string): Promise<[string, boolean][]> {
  const claims = join(folder, 'lock');
  const names = await readdir(claims).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw error;
  });
  return Promise.all(
    names
      .filter((name) => name.endsWith('.claim'))
      .map((name) => join(claims, name))
      .map(async (claim): Promise<[string, boolean]> => [claim, await reach(claims, claim, word)]),
  );
}

export const hasOwner = async (folder: string): Promise<boolean> =>
  (await reachClaims(folder)).some(([, isAlive]) => isAlive);

/** Gives whether there was an owner to ask. Unlike a process id, a socket cannot have passed to another program. */
export const askOwnerToStop = async (folder: string): Promise<boolean> =>
  (await reachClaims(folder, 'stop')).some(([, isAlive]) => isAlive);

async function removeClaim(claim: string): Promise<void> {
  await rm(claim, { force: true });
  await rm(claim.replace(/claim$/, 'sock'), { force: true });
}

async function requireNoRival(folder: string, ownClaim: string): Promise<void> {
  for (const [claim, isAlive] of await reachClaims(folder)) {
    if (claim === ownClaim) continue;
    if (isAlive)
      throw new FolderInUse(
        `Another agent-mail process is using ${folder}: use that one, stop it, or set AGENT_MAIL_DATA_DIR to another folder.`,
      );
    await removeClaim(claim);
  }
}

/**
 * Makes this process the folder's only owner. The lock is made of files in that folder alone.
 *
 * A claim counts while its socket listens. The kernel closes the socket of a process that dies
 * and keeps that of one that sleeps, which neither a process id nor a timestamp can tell apart.
 * Each process claims before it looks, so of two that race at least one sees the other.
 */
export async function lockFolder(
  folder: string,
  onStopAsked = (): void => {},
): Promise<FolderLock> {
  const claims = join(folder, 'lock');
  const name = randomBytes(6).toString('hex');
  const address = process.platform === 'win32' ? `\\\\.\\pipe\\agent-mail-${name}` : `${name}.sock`;
  const claim = join(claims, `${name}.claim`);

  await mkdir(claims, { recursive: true, mode: 0o700 });
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', onStopAsked)
      .unref(),
  ).unref();
  const release = (): Promise<void> => removeClaim(claim).finally(() => server.close());
  try {
    await once(
      within(claims, () => server.listen({ path: address })),
      'listening',
    );
    await writeFile(`${claim}.new`, address);
    await rename(`${claim}.new`, claim);
    await requireNoRival(folder, claim);
  } catch (error) {
    await release();
    throw error;
  }
  return { isHeld: () => existsSync(claim), release };
}
