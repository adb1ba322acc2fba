import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };
export const range = (length) => Array.from({ length }, (_, index) => index);

const running = new Set();
const folders = [];
const steps = [];

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'agent-mail-test-')));
  folders.push(folder);
  return folder;
}

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** The environment without the developer's own agent-mail settings. */
export function cleanEnv(extra = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('AGENT_MAIL_'));
  return { ...Object.fromEntries(inherited), NO_PROXY: '*', no_proxy: '*', ...extra };
}

/** Starts a program that `cleanUp` will end. `exited` resolves to its exit code. */
export function launch(command, args, { stopSignal = 'SIGKILL', input, ...options } = {}) {
  const child = spawn(command, args, { env: cleanEnv(), ...options });
  const program = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    ended: false,
    get output() {
      return this.stdout + this.stderr;
    },
    exited: once(child, 'close').then(([code]) => {
      program.ended = true;
      running.delete(program);
      return code;
    }),
    signal: (name) => child.kill(name),
    stop(name = stopSignal) {
      child.kill(name);
      return program.exited;
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (program[stream] += text));
  }
  child.stdin.on('error', () => {}).end(input);
  running.add(program);
  return program;
}

/** Runs a program to its end. */
export async function run(command, args, options) {
  const program = launch(command, args, options);
  const code = await program.exited;
  return { code, stdout: program.stdout, stderr: program.stderr };
}

/** The ids of the processes whose command line has this text. Linux only. */
export function processesWith(text) {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc')
    .filter((pid) => commandOf(pid).includes(text))
    .map(Number);
}

/** For what `launch` did not start. Gives a way to take the step sooner; it is taken only once. */
export function beforeCleanUp(step) {
  let taken;
  steps.push(() => (taken ??= step()));
  return steps.at(-1);
}

export async function cleanUp() {
  while (steps.length > 0) await Promise.allSettled(steps.splice(0).map((step) => step()));
  await Promise.all([...running].map((program) => program.stop()));
  // A watcher writes in its home until it finds that gone, so each folder goes in one step first.
  for (const folder of folders.splice(0).filter(existsSync)) {
    renameSync(folder, `${folder}-gone`);
    rmSync(`${folder}-gone`, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Repeats `check` until it gives something truthy. */
export async function eventually(check, milliseconds = 30_000) {
  const deadline = Date.now() + milliseconds;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${check}`);
    await sleep(40);
  }
}
