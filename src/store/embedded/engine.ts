import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { FolderLock } from '../../protocol/folder-lock.js';
import { PACKAGE_ROOT } from '../../protocol/version.js';

const WORKER = join(PACKAGE_ROOT, 'dist/src/store/embedded/engine.worker.js');

/** Seconds without a reply, a read or a write, after which PGlite counts as stuck. */
const PATIENCE = { opening: 120, open: 10 };

export interface EngineData {
  dataDir: string;
  isNew: boolean;
  /** One counter, which rises with every read or write of a file. */
  progress: Int32Array;
}

/** Whole messages of PostgreSQL's protocol; or to forget the last client, or to shut down. */
export type EngineRequest = Uint8Array | 'reset' | 'close';
export type EngineReply = { bytes: Uint8Array } | { failure: string };

interface Pending {
  resolve(bytes: Uint8Array): void;
  reject(error: Error): void;
}

/** One run of PGlite, on a thread of its own so that it can be ended whatever it is doing. */
export class Engine {
  /** Aborts, with the cause, when it crashes, sticks or is closed. */
  readonly stopped: AbortSignal;
  /** Resolves when its thread is gone, and no sooner may another open the folder. */
  readonly exited: Promise<unknown>;
  private readonly stopping = new AbortController();
  private readonly progress = new Int32Array(new SharedArrayBuffer(4));
  private readonly pending: Pending[] = [];
  private readonly worker: Worker;
  private readonly watchdog = setInterval(() => this.watch(), 1000).unref();
  private patience = PATIENCE.opening;
  private silentSeconds = 0;

  private constructor(
    dataDir: string,
    private readonly lock: FolderLock,
    isNew: boolean,
  ) {
    const workerData: EngineData = { dataDir, isNew, progress: this.progress };
    this.stopped = this.stopping.signal;
    this.worker = new Worker(WORKER, { workerData })
      .on('message', (reply: EngineReply) => this.receive(reply))
      .on('error', (error: Error) => this.stop(error.message))
      .on('exit', (code) => this.stop(`its thread ended with code ${code}`));
    this.exited = new Promise((resolve) => this.worker.on('exit', resolve));
  }

  static async open(dataDir: string, lock: FolderLock, { isNew = false } = {}): Promise<Engine> {
    const engine = new Engine(dataDir, lock, isNew);
    try {
      await engine.nextReply();
    } catch (error) {
      await engine.exited;
      throw error;
    }
    engine.patience = PATIENCE.open;
    return engine;
  }

  /** Requests are carried out, and answered, in the order in which they are made. */
  async request(request: EngineRequest): Promise<Uint8Array> {
    this.stopIfUnlocked();
    this.stopped.throwIfAborted();
    this.worker.postMessage(request);
    return this.nextReply();
  }

  /** Whatever was committed is on disk already, so failing to shut down cleanly loses nothing. */
  async close(): Promise<void> {
    await this.request('close').catch(() => {});
    this.stop('it was closed');
    await this.exited;
  }

  private nextReply(): Promise<Uint8Array> {
    return new Promise((resolve, reject) => this.pending.push({ resolve, reject }));
  }

  private receive(reply: EngineReply): void {
    this.silentSeconds = 0;
    this.stopIfUnlocked();
    if ('failure' in reply) this.stop(reply.failure);
    else this.pending.shift()?.resolve(reply.bytes);
  }

  /** Without the lock another process may have opened the folder, so nothing more is written or confirmed. */
  private stopIfUnlocked(): void {
    if (!this.lock.isHeld()) this.stop('its lock was removed');
  }

  /** Counts ticks and not time, so that a pause of the whole process is not held against it. */
  private watch(): void {
    const hasWorked = Atomics.exchange(this.progress, 0, 0) > 0;
    if (hasWorked || this.pending.length === 0) this.silentSeconds = 0;
    else if (++this.silentSeconds >= this.patience)
      this.stop(`it made no progress for ${this.patience} seconds`);
  }

  private stop(cause: string): void {
    if (this.stopped.aborted) return;
    const error = new Error(cause);
    clearInterval(this.watchdog);
    this.stopping.abort(error);
    for (const pending of this.pending.splice(0)) pending.reject(error);
    void this.worker.terminate();
  }
}
