import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../../clients/client.js';
import { variable } from '../../system/environment.js';
import { findOnPath } from '../launcher.js';

/** A program with its arguments, and what it reads. */
export interface Invocation {
  words: string[];
  input: string;
}

/** Git for Windows keeps it beside the folder that it puts on PATH. */
function gitBash(): string | undefined {
  const git = findOnPath('git');
  const places = [variable('CLAUDE_CODE_GIT_BASH_PATH'), git && join(git, '../../bin/bash.exe')];
  return places.find((place) => place && existsSync(place));
}

/** How a client runs a hook's line on this system. */
export function invocationOf(client: Client, line: string, event: string): Invocation {
  if (process.platform !== 'win32') {
    return client.appendsEvent
      ? { words: ['/bin/sh', '-c', `${line} <<'EVENT'\n${event}\nEVENT`], input: '' }
      : { words: ['/bin/sh', '-c', line], input: event };
  }
  const bash = client.prefersGitBash && gitBash();
  const shell = bash
    ? [bash, '-c']
    : ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command'];
  return { words: [...shell, line], input: event };
}
