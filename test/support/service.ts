import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from './client.js';
import { cleanEnv, eventually, freePort, launch, tempFolder } from './processes.js';

export const BIN = resolve('dist/src/cli/command.cjs');

/** A data folder that is already initialised, which saves seconds at each start. By default it has the service's tables. */
export function dataFolder(name = '', { isEmpty = false } = {}) {
  const folder = join(tempFolder(), name);
  const template = process.env[isEmpty ? 'TEST_EMPTY_TEMPLATE' : 'TEST_DATA_TEMPLATE'];
  if (template) cpSync(template, folder, { recursive: true });
  return folder;
}

/** Optimising the embedded database's WebAssembly costs more than a test gains by it. */
const SHORT_LIVED = ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering'];

/**
 * Launches `agent-mail serve`. `settings` are its variables without the AGENT_MAIL_ prefix.
 * Under jest it starts sooner than for a user, unless `nodeOptions` are given.
 */
export function launchService(settings, nodeOptions = []) {
  const storage = settings.DATABASE_URL || settings.DATA_DIR ? {} : { DATA_DIR: dataFolder() };
  const all = Object.entries({ RATE_LIMIT: 0, ...storage, ...settings });
  const env = cleanEnv(
    Object.fromEntries(all.map(([name, value]) => [`AGENT_MAIL_${name}`, String(value)])),
  );
  const bundle = nodeOptions.length === 0 && process.env.TEST_SERVICE_BUNDLE;
  const program = bundle ? [...SHORT_LIVED, bundle] : [...nodeOptions, BIN];
  return launch(process.execPath, [...program, 'serve'], { env });
}

/** A healthy instance of the built service, as a client of it with `port` and `program`. */
export async function startService(settings = {}, nodeOptions = [], health = 200) {
  const port = settings.PORT ?? (await freePort());
  const program = launchService({ ...settings, PORT: port }, nodeOptions);
  const host = settings.HOST === '::1' ? '[::1]' : '127.0.0.1';
  const client = new Client(`http://${host}:${port}`, undefined, settings.ADMIN_TOKEN);
  await eventually(async () => {
    if (program.ended) throw new Error(`The service exited:\n${program.output}`);
    return (await client.fetch('health').catch(() => {}))?.status === health;
  }, 60_000);
  return Object.assign(client, { port, program });
}

/** The run's one embedded service, for tests that keep to projects of their own. */
export function sharedService() {
  const url = process.env.TEST_SERVICE_URL;
  return Object.assign(new Client(url), { port: Number(new URL(url).port) });
}

/** The value of one line of an instance's /metrics, such as `agent_mail_waiters`. */
export async function metric(service, name) {
  const lines = (await service.fetch('/metrics')).text.split('\n');
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}

/** Resolves once the instance has this many waiting calls and streams. */
export const untilWaiting = (service, count) =>
  eventually(async () => (await metric(service, 'agent_mail_waiters')) === count);

/** Makes an instance's writes fail past this size of a file, as a full disk would. Linux only. */
export function limitFileSize({ program }, bytes = 'unlimited') {
  execFileSync('prlimit', ['--pid', String(program.pid), `--fsize=${bytes}:unlimited`]);
}

/** What an instance has logged at the level of a warning or above. */
export const warningsOf = ({ program }) =>
  program.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level >= 40)
    .map(({ msg }) => msg);

export const untilHealthy = (service) =>
  eventually(async () => (await service.fetch('health')).status === 200, 60_000);

export const SMALL_HEAP = ['--max-old-space-size=512'];
