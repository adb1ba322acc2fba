import { access } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lockFolder, type FolderLock } from '../../protocol/folder-lock.js';
import { StartupError } from '../../protocol/problem.js';
import { embeddedFailure, type DatabaseFailure } from '../failures.js';
import { createDatabase, hasDatabase, openExisting } from './data-folder.js';
import type { Engine } from './engine.js';
import { PgliteSocket } from './pglite-socket.js';

/** The pause before reopening doubles from the first to the last while that fails. */
const REOPEN_MS = { first: 100, last: 3200 };

/** Keeps PGlite running on a folder: whenever it stops, it is reopened as soon as it can be. */
export class EmbeddedDatabase {
  /** Why it is not running, while it is not. */
  private failure?: DatabaseFailure;
  private socket?: PgliteSocket;
  private reopening?: Promise<void>;
  private isClosing = false;

  constructor(
    private readonly dataDir: string,
    private engine: Engine,
    private lock: FolderLock,
    private readonly onFailure: (failure: DatabaseFailure) => void,
  ) {
    this.watch(engine);
  }

  openSocket(): PgliteSocket {
    const { engine, failure } = this;
    return (this.socket = new PgliteSocket((request) =>
      failure ? Promise.reject(failure) : engine.request(request),
    ));
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.reopening;
    await this.engine.close();
    await this.lock.release();
  }

  private watch({ stopped }: Engine): void {
    stopped.addEventListener('abort', () => {
      if (!this.isClosing) this.reopening = this.reopen(stopped.reason as Error);
    });
  }

  private async reopen(cause: Error): Promise<void> {
    this.fail(cause);
    await this.engine.exited;
    for (let pause = REOPEN_MS.first; ; pause = Math.min(pause * 2, REOPEN_MS.last)) {
      await sleep(pause);
      if (this.isClosing) return;
      try {
        if (!this.lock.isHeld()) await this.lockAgain();
        this.watch((this.engine = await openExisting(this.dataDir, this.lock)));
        this.failure = undefined;
        return;
      } catch (error) {
        this.fail(error as Error);
      }
    }
  }

  private async lockAgain(): Promise<void> {
    // Locking would make a new folder in the place of one that was moved away.
    await access(this.dataDir);
    await this.lock.release();
    this.lock = await lockFolder(dirname(this.dataDir));
  }

  private fail(cause: Error): void {
    this.failure = embeddedFailure(cause);
    this.socket?.destroy(this.failure);
    this.onFailure(this.failure);
  }
}

function explain(error: unknown, folder: string, hasData: boolean): StartupError {
  if (error instanceof StartupError) return error;
  // Another folder would be an empty mailbox, so only someone with no mail yet is sent to one.
  const remedy = hasData
    ? 'see that its disk has room and that you may write to it; if it is damaged, restore it from a backup'
    : 'set AGENT_MAIL_DATA_DIR to a folder that you can write to, on a disk with room';
  return new StartupError(
    `Cannot open the embedded database in ${folder} (${(error as Error).message}): ${remedy}.`,
  );
}

export async function openEmbeddedDatabase(
  folder: string,
  onFailure: (failure: DatabaseFailure) => void,
): Promise<EmbeddedDatabase> {
  const dataDir = join(folder, 'database');
  let lock: FolderLock | undefined;
  try {
    lock = await lockFolder(folder);
    if (!(await hasDatabase(dataDir))) await createDatabase(dataDir, lock);
    return new EmbeddedDatabase(dataDir, await openExisting(dataDir, lock), lock, onFailure);
  } catch (error) {
    await lock?.release();
    // A folder that this user may not read may well hold mail.
    const mayHaveData = await hasDatabase(dataDir).catch(
      ({ code }: NodeJS.ErrnoException) => code === 'EACCES',
    );
    throw explain(error, folder, mayHaveData);
  }
}
