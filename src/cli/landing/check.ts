import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { somePaths } from '../../wording/lines.js';
import { environmentForGit, namesIn } from '../checkout/git.js';
import type { LandingSettings } from '../checkout/settings.js';
import { endGroup } from '../system/process-group.js';
import { warn } from '../system/terminal.js';
import type { Workshop } from './workshop.js';

const KEPT_CHARACTERS = 1024 * 1024;
/** What the check has left running may keep its output open. */
const LAST_WORDS_MS = 200;

/** Descriptor 3 closes when the lander dies, however that happens, and the check's process group then ends too. */
const TIED = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec sh -c "$1" 3<&- 2>&1';

export interface CheckFailure {
  /** How it ended, in words that hold none of its output. */
  how: string;
  output: string;
}

async function mentionChanges(workshop: Workshop): Promise<undefined> {
  const changed = namesIn(await workshop.git('diff', '--name-only', '-z', 'HEAD', '--'));
  if (changed.length > 0)
    warn(`The check has changed ${somePaths(changed, 300)}. Those changes do not land.`);
}

/** Undefined if it passes. What it gives after an abort means nothing. */
export async function runCheck(
  workshop: Workshop,
  { check, check_timeout_seconds }: Required<LandingSettings>,
  signal: AbortSignal,
): Promise<CheckFailure | undefined> {
  if (existsSync(join(workshop.root, '.gitmodules')))
    await workshop.git('submodule', 'update', '--quiet', '--init', '--recursive', '--force');
  if (signal.aborted) return { how: 'was stopped', output: '' };
  const options = {
    cwd: workshop.root,
    env: { ...environmentForGit(), PWD: workshop.root },
    windowsHide: true,
  };
  const child =
    process.platform === 'win32'
      ? spawn(check, { ...options, shell: true, stdio: ['ignore', 'pipe', 'pipe'] })
      : spawn('sh', ['-c', TIED, 'check', check], {
          ...options,
          detached: true,
          stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
        });
  let output = '';
  for (const stream of [child.stdout!, child.stderr!])
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
    });
  let isLate = false;
  const stop = (): void => endGroup(child);
  const timer = setTimeout(() => ((isLate = true), stop()), check_timeout_seconds * 1000);
  signal.addEventListener('abort', stop);
  try {
    const [code, killedBy] = (await once(child, 'exit')) as [number | null, string | null];
    if (code === 0) return await mentionChanges(workshop);
    await Promise.race([finished(child.stdout!).catch(() => {}), sleep(LAST_WORDS_MS)]);
    return {
      how: isLate
        ? `did not end within ${check_timeout_seconds} seconds`
        : code === null
          ? `was ended by ${killedBy}`
          : `exited with ${code}`,
      output: output.slice(-KEPT_CHARACTERS),
    };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    stop();
    child.stdio[3]?.destroy();
  }
}
