import { setFlagsFromString } from 'node:v8';
import { Log } from '../core/log.js';
import { readSettings } from '../core/settings.js';
import { StartupError } from '../protocol/problem.js';
import type { SettingFlags } from '../protocol/setting-names.js';
import { VERSION } from '../protocol/version.js';
import { createService } from './create-service.js';

/** A database that has gone silent must not keep the process from ending. */
const LONGEST_STOP_MS = 15_000;

/** Nothing is lost by it, as every answered write is on disk. */
function endNow(): never {
  // An exit would wait for the embedded database's thread, which a dead disk can block for ever.
  process.kill(process.pid, 'SIGKILL');
  process.exit(1);
}

type Observer = (state: 'listening' | 'stopping' | 'failed', cause?: string) => void;

/** Runs the service until a signal stops it, then ends the process. */
export async function serve(flags: SettingFlags, tell: Observer = () => {}): Promise<never> {
  // On a machine with memory to spare, V8 lets garbage grow to three times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  // A log that cannot be written, on a full disk or to a closed pipe, is no reason to stop.
  process.stdout.on('error', () => {});
  const stopAsked = new Promise<string>((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, resolve);
  });
  void stopAsked.then(() => setTimeout(endNow, LONGEST_STOP_MS));
  try {
    const settings = readSettings(flags, process.env);
    const service = await createService(settings);
    const log = service.app.get(Log).to;
    const storage = settings.databaseUrl
      ? { database: 'postgres' }
      : { database: 'embedded', folder: settings.dataDir };
    log.info(
      { ...storage, authentication: Boolean(settings.adminToken) },
      `agent-mail ${VERSION} is listening on ${service.url}`,
    );
    tell('listening');

    log.info({ signal: await stopAsked }, 'Stopping');
    tell('stopping');
    await service.stop();
    process.exit(0);
  } catch (error) {
    tell('failed', (error as Error).message);
    if (!(error instanceof StartupError)) throw error;
    console.error(`agent-mail: ${error.message}`);
    process.exit(1);
  }
}
