// Runs the built hook within the test's own process, which takes a tenth of the time that starting Node does.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Script } from 'node:vm';
import { sleep } from '../support/processes.js';

const HOOK = resolve('dist/src/cli/hooks/run-hook.bundle');

const compiled = new Map();

/** A bundle as a function of the `process` and the `Date` that it is to see. */
function bundleAt(filename) {
  const source = () => `(process, Date) => (${fs.readFileSync(filename, 'utf8')})`;
  if (!compiled.has(filename))
    compiled.set(filename, new Script(source(), { filename }).runInThisContext());
  return compiled.get(filename);
}

/** As `agent-mail hook`, but it starts no watcher. `aheadMs` sets its clock forward, and `opened` lists the journals that it read. */
export async function hookInProcess(client, flags, { env, input, aheadMs = 0 }) {
  const outcome = { stdout: '', stderr: '', opened: [] };
  // No process begins in the very millisecond in which another hook has ended.
  await sleep(3);
  const begunAt = Date.now();
  const stderr = { write: (text) => (outcome.stderr += text), on: () => stderr, off: () => stderr };
  const ownProcess = {
    env: { ...env },
    argv: [],
    stderr,
    exitCode: 0,
    pid: process.pid,
    ppid: process.pid,
    platform: process.platform,
    kill: process.kill,
    uptime: () => (Date.now() - begunAt) / 1000,
    getBuiltinModule: (name) => modules[name] ?? process.getBuiltinModule(name),
  };
  const unstarted = { on: () => unstarted, unref() {} };
  const modules = {
    'node:process': ownProcess,
    'node:os': { ...os, homedir: () => env.HOME },
    'node:child_process': { ...childProcess, spawn: () => unstarted },
    'node:http': {
      request: (url, options, answer) => http.request(url, { ...options, agent: false }, answer),
    },
    'node:fs': {
      ...fs,
      openSync: (file, ...rest) => (outcome.opened.push(file), fs.openSync(file, ...rest)),
      fstatSync: (file) => (file === 0 ? fs.statSync(HOOK) : fs.fstatSync(file)),
      readFileSync: (file, ...rest) =>
        file === 0 ? Buffer.from(input) : fs.readFileSync(file, ...rest),
      writeFileSync: (file, text, ...rest) =>
        file === 1 ? (outcome.stdout += text) : fs.writeFileSync(file, text, ...rest),
    },
  };
  class Clock extends Date {
    static now = () => Date.now() + aheadMs;
  }
  function load(filename) {
    const module = { exports: {} };
    const require = (name) =>
      name.startsWith('.')
        ? load(join(dirname(filename), name))
        : ownProcess.getBuiltinModule(name);
    bundleAt(filename)(ownProcess, Clock)(module, require, dirname(filename));
    return module.exports;
  }
  await load(HOOK).runHook(client, flags);
  return { code: ownProcess.exitCode, ...outcome };
}
