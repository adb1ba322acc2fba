import { type ChildProcess, spawnSync } from 'node:child_process';
import { ifPossible } from './disk.js';

/** Ends a child that was started as `detached`, and all that it has started. */
export function endGroup({ pid, stdout, stderr }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform === 'win32')
    spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
  else ifPossible(() => process.kill(-pid, 'SIGKILL'));
  for (const stream of [stdout, stderr]) stream?.destroy();
}
