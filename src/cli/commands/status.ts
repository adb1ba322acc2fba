import { lookAt } from '../daemon/control.js';
import { logFileIn } from '../daemon/log-file.js';
import { rememberedAt, type Remembered } from '../daemon/remembered.js';
import type { Start } from '../daemon/starts.js';
import { findEndpoint, type Endpoint } from '../service-client/endpoint.js';
import { readHealth, type Health } from '../service-client/health.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, Refusal } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';

interface Background {
  state: Start['state'] | 'stopped' | 'down';
  pid?: number;
  cause?: string;
  /** The embedded database's folder, or the server's address. */
  storage: string;
  log: string;
}

/** Without the user, the password and the parameters, which may hold one too. */
const serverOf = (databaseUrl: string): string =>
  databaseUrl.replace(/\/\/.*@/s, '//').replace(/\?.*/s, '');

async function backgroundOf(service: Remembered): Promise<Background> {
  const { start, isAlive } = await lookAt(service);
  const { databaseUrl, dataDir = '' } = service.settings;
  const where = {
    storage: databaseUrl ? serverOf(databaseUrl) : dataDir,
    log: logFileIn(service.folder),
  };
  if (isAlive) return { state: start?.state ?? 'starting', pid: start?.pid, ...where };
  if (!service.isUp) return { state: 'down', ...where };
  return start?.state === 'failed'
    ? { state: 'failed', cause: start.cause, ...where }
    : { state: 'stopped', ...where };
}

function runningText(url: string, { version, database }: Health, own?: Background): string {
  const kind = database === 'embedded' ? 'the embedded database' : 'PostgreSQL';
  const answers = `agent-mail ${version} is running at ${url}, on ${kind}`;
  return own?.state === 'listening'
    ? `${answers}: ${own.storage}\nIt is process ${own.pid}, and comes back by itself until \`agent-mail down\`.\nIts log: ${own.log}`
    : `${answers}.\nIt was not started with \`agent-mail up\` by this user.`;
}

function absenceText(failure: Failure, own?: Background): string {
  const remarks: Record<Background['state'], string | undefined> = {
    starting: 'It is starting.',
    listening:
      failure instanceof Refusal
        ? failure.hint
        : `It is process ${own?.pid}. If it hangs, kill that: the next call starts it again.`,
    stopping: 'It is stopping.',
    failed: `Its last start failed. ${own?.cause}`,
    stopped: 'The next hook, command or MCP call starts it again.',
    down: 'It stays down until `agent-mail up`.',
  };
  const more = own ? [remarks[own.state], `Its log: ${own.log}`] : [failure.hint];
  return [failure.message, ...more].filter(Boolean).join('\n');
}

function ask(endpoint: Endpoint): Promise<Health | Failure> {
  return readHealth(endpoint, { revivalMs: 0 }).catch((error: unknown) => {
    if (error instanceof Failure) return error;
    throw error;
  });
}

/** It only looks, and so starts nothing. */
export async function status(flags: SharedFlags): Promise<void> {
  const endpoint = findEndpoint(flags.url);
  const { url } = endpoint;
  const service = rememberedAt(url);
  const [health, background] = await Promise.all([ask(endpoint), service && backgroundOf(service)]);
  if (health instanceof Failure) {
    process.exitCode = EXIT.unreachable;
    if (flags.json) printJson({ url, running: false, detail: health.message, background });
    else print(absenceText(health, background));
    return;
  }
  const { version, database, warnings } = health;
  if (flags.json) return printJson({ url, running: true, version, database, background, warnings });
  print(runningText(url, health, background));
  for (const { detail } of warnings ?? []) warn(detail);
}
