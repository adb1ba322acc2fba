import { chmodSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, launch, tempFolder } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { write } from './workbench.js';

export function addProgram({ bench }, name, script) {
  write(bench.bin, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(bench.bin, name), 0o755);
}

/** From now on the scene's programs see these facts: see `stand-in.cjs`. Gives what changes them. */
export function standIn(scene, facts) {
  const STAND_IN = tempFolder();
  const NODE_OPTIONS = `--require ${resolve('test/cli/stand-in.cjs')}`;
  Object.assign(scene.withProcesses().bench.env, { STAND_IN, NODE_OPTIONS });
  write(STAND_IN, facts);
  return (changed) => write(STAND_IN, changed);
}

/** Puts the real PowerShell on the scene's PATH. */
export function addPowerShell(scene, name) {
  const quiet = 'POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off';
  addProgram(scene, name, `${quiet} exec ${findProgram('pwsh')} "$@"`);
  // The script by which conda-forge starts it needs this.
  symlinkSync(findProgram('dirname'), join(scene.bench.bin, 'dirname'));
}

/** PowerShell under Windows' name for it, and a cmd.exe that alone can start a .cmd. */
export function asWindows(scene) {
  addPowerShell(scene, 'powershell.exe');
  const unescaped = `for last; do :; done; line=$(printf %s "$last" | ${findProgram('sed')} 's/^"//; s/"$//; s/\\^//g; s/^"codex" /codex.cmd /')`;
  addProgram(scene, 'cmd.exe', `${unescaped}\neval "$line"`);
  standIn(scene, { platform: 'win32' });
}

/** A session of Claude Code whose client is a process of its own, which lives until it is killed. */
export async function liveSession(scene, name, env = {}) {
  const session = scene.session('claude', { AGENT_MAIL_AGENT: name, ...env });
  const event = { session_id: session.id, cwd: scene.root, hook_event_name: 'SessionStart' };
  const line = `CLAUDE_PID=$$ agent-mail hook claude; exec ${findProgram('sleep')} 100`;
  const options = scene.bench.options(scene.root, {
    env: session.env,
    input: JSON.stringify(event),
  });
  const client = launch('sh', ['-c', line], options);
  await eventually(() => client.output.includes('has started as'));
  return Object.assign(session, { name, client });
}
