// The process that `up` starts. Its argument is the file with its settings.
import { FolderInUse, lockFolder } from '../../protocol/folder-lock.js';
import { VERSION } from '../../protocol/version.js';
import { logFileIn, rotateLog } from './log-file.js';
import { readRemembered } from './remembered.js';
import { Starts } from './starts.js';

const ROTATE_EVERY_MS = 1000;

const file = process.argv[2];
const { folder } = readRemembered(file)!;
const starts = new Starts(folder);

function stop(): void {
  // Until the service listens for the signal, it has opened nothing.
  if (!process.emit('SIGTERM', 'SIGTERM')) process.exit(0);
}

function keepLogSmall(): void {
  try {
    rotateLog(logFileIn(folder));
  } catch {
    // A full disk is no reason to stop.
  }
}

await lockFolder(folder, stop).catch((error: Error) => {
  console.error(`agent-mail: ${error.message}`);
  // A rival that has the lock speaks for this start.
  if (!(error instanceof FolderInUse))
    starts.note({ state: 'failed', cause: error.message, at: Date.now() });
  process.exit(1);
});
starts.note({ pid: process.pid, version: VERSION });
keepLogSmall();
setInterval(keepLogSmall, ROTATE_EVERY_MS);

// Read with the lock held: a `down` either shows here, or finds this process.
const { isUp, settings } = readRemembered(file)!;
if (!isUp) process.exit(0);
const { serve } = await import('../../api/serve.js');
await serve(settings, (state, cause) =>
  starts.note({ state, cause, ...(state === 'failed' && { at: Date.now() }) }),
);
