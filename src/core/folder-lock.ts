import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { StartupError } from './problem.js';

const LONGEST_SOCKET_PATH = 100;

/** Relative where it can be, so that a container that mounts the folder elsewhere finds it too. */
function socketAddress(claims: string, name: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\agent-mail-${name}`;
  const inFolder = `${name}.sock`;
  const fits = Buffer.byteLength(join(claims, inFolder)) <= LONGEST_SOCKET_PATH;
  return fits ? inFolder : join(tmpdir(), `agent-mail-${inFolder}`);
}

/** Whether anything listens there. It is sent the word, if there is one. */
async function reach(address: string, word?: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    if (word) await once(socket.end(word), 'finish');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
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
      .map(async (name): Promise<[string, boolean]> => {
        const address = await readFile(join(claims, name), 'utf8').catch(() => '');
        return [
          join(claims, name),
          address !== '' && (await reach(resolve(claims, address), word)),
        ];
      }),
  );
}

export const hasOwner = async (folder: string): Promise<boolean> =>
  (await reachClaims(folder)).some(([, isAlive]) => isAlive);

/** Gives whether there was an owner to ask. Unlike a process id, a socket cannot have passed to another program. */
export const askOwnerToStop = async (folder: string): Promise<boolean> =>
  (await reachClaims(folder, 'stop')).some(([, isAlive]) => isAlive);

async function hasLiveRival(folder: string, ownClaim: string): Promise<boolean> {
  for (const [claim, isAlive] of await reachClaims(folder)) {
    if (claim === ownClaim) continue;
    if (isAlive) return true;
    await rm(claim, { force: true });
    await rm(claim.replace(/claim$/, 'sock'), { force: true });
  }
  return false;
}

/**
 * Makes this process the folder's only owner, and returns the function that ends that.
 *
 * A claim counts while its socket listens. The kernel closes the socket of a process that dies
 * and keeps that of one that sleeps, which neither a process id nor a timestamp can tell apart.
 * Each process claims before it looks, so of two that race at least one sees the other.
 */
export async function lockFolder(
  folder: string,
  onStopAsked = (): void => {},
): Promise<() => Promise<void>> {
  const claims = join(folder, 'lock');
  const name = randomBytes(6).toString('hex');
  const address = socketAddress(claims, name);
  const claim = join(claims, `${name}.claim`);

  await mkdir(claims, { recursive: true, mode: 0o700 });
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', onStopAsked)
      .unref(),
  ).unref();
  await once(server.listen(resolve(claims, address)), 'listening');
  await writeFile(`${claim}.new`, address);
  await rename(`${claim}.new`, claim);

  const unlock = async (): Promise<void> => {
    await rm(claim, { force: true });
    server.close();
  };
  if (await hasLiveRival(folder, claim)) {
    await unlock();
    throw new StartupError(
      `Another agent-mail process is using ${folder}: use that one, stop it, or set AGENT_MAIL_DATA_DIR to another folder.`,
    );
  }
  return unlock;
}
