import { spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { askOwnerToStop, hasOwner } from '../../protocol/folder-lock.js';
import { PACKAGE_ROOT } from '../../protocol/version.js';
import { isWithin } from '../system/clock.js';
import { EXIT, Failure, NotStarted } from '../system/failure.js';
import { logFileIn } from './log-file.js';
import { lacksDatabase, SERVICE_FILE, type Remembered } from './remembered.js';
import { Starts, type Start } from './starts.js';

const LOOK_MS = 50;
/** A process that has not taken the lock by then never will. */
const LAUNCH_MS = 20_000;
/** After a failure, calls report it for this long instead of trying again. */
const REST_MS = 10_000;
/** A try this soon after a failure will probably fail too, so no call waits for it. */
const DOUBT_MS = 60_000;
/** Longer than the service gives itself. */
const LONGEST_STOP_MS = 20_000;

export const OWN_COMMAND: Remembered['command'] = [
  process.execPath,
  join(PACKAGE_ROOT, 'dist/src/cli/daemon/main.js'),
];

const notStarted = ({ url, folder }: Remembered, cause: string): Failure =>
  new NotStarted(url, cause, logFileIn(folder));

/** The same program as `up` ran, as a project's own copy may be of another release. */
function launch({ command, env, folder }: Remembered): void {
  const [node, script] = command.every((path) => existsSync(path)) ? command : OWN_COMMAND;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const log = openSync(logFileIn(folder), 'a', 0o600);
  spawn(node, [script, SERVICE_FILE], {
    cwd: '/',
    // A login's own temporary folder does not outlive a reboot.
    env: { ...env, TMPDIR: env.TMPDIR && existsSync(env.TMPDIR) ? env.TMPDIR : undefined },
    detached: true,
    stdio: ['ignore', log, log],
    windowsHide: true,
  })
    .on('error', () => {})
    .unref();
  closeSync(log);
}

/** The latest start, and whether its process is running or about to. */
export async function lookAt({
  folder,
}: Pick<Remembered, 'folder'>): Promise<{ start?: Start; isAlive: boolean }> {
  const starts = new Starts(folder);
  const before = starts.latest();
  const isLaunching = before?.state === 'starting' && !before.pid && isWithin(LAUNCH_MS, before.at);
  if (isLaunching || (await hasOwner(folder))) return { start: before, isAlive: true };
  // It may have said why as it ended.
  const start = starts.latest();
  return { start, isAlive: start?.number !== before?.number };
}

const causeOf = (start: Start | undefined): string =>
  (start?.state === 'failed' && start.cause) || 'It ended as it was starting.';

/** Of all who call this at once, one starts the service. */
function begin(service: Remembered, last: Start | undefined): void {
  const cause = last?.state === 'failed' && isWithin(DOUBT_MS, last.at) ? last.cause : undefined;
  const start: Start = {
    number: (last?.number ?? 0) + 1,
    state: 'starting',
    at: Date.now(),
    cause,
  };
  const starts = new Starts(service.folder);
  if (!starts.add(start)) return;
  if ((starts.latest()?.number ?? 0) < start.number)
    throw notStarted(service, `Nothing can be written in ${service.folder}.`);
  launch(service);
}

/** Starts the service unless it is running, and waits until it listens. */
export async function start(service: Remembered): Promise<void> {
  for (let hasBegun = false; ; await sleep(LOOK_MS)) {
    const { start: last, isAlive } = await lookAt(service);
    if (isAlive && last?.state === 'listening') return;
    if (isAlive) continue;
    if (hasBegun) throw notStarted(service, causeOf(last));
    begin(service, last);
    hasBegun = true;
  }
}

/** As `start`, for a call that found nobody listening. It waits no longer than a start should take. */
export async function bringBack(service: Remembered, patienceMs: number): Promise<void> {
  if (lacksDatabase(service))
    throw notStarted(
      service,
      `Its database in ${service.settings.dataDir} is gone, so it would start with no mail.`,
    );
  const deadline = performance.now() + patienceMs;
  for (let hasWaited = false; ; await sleep(LOOK_MS)) {
    const { start: last, isAlive } = await lookAt(service);
    if (isAlive && last?.state === 'listening') return;
    const isStarting = isAlive && last?.state === 'starting';
    if (isStarting && last.cause) throw notStarted(service, last.cause);
    if (performance.now() > deadline || (isStarting && !isWithin(patienceMs, last.at)))
      throw notStarted(service, 'It is starting.');
    hasWaited ||= isStarting;
    if (isAlive) continue;
    if (hasWaited || (last?.state === 'failed' && isWithin(REST_MS, last.at)))
      throw notStarted(service, causeOf(last));
    begin(service, last);
  }
}

/** Gives whether it was running. */
export async function stop(service: Pick<Remembered, 'folder'>): Promise<boolean> {
  const deadline = performance.now() + LONGEST_STOP_MS;
  for (let wasAlive = false, wasAsked = false; ; await sleep(LOOK_MS)) {
    const { start: last, isAlive } = await lookAt(service);
    if (!isAlive) return wasAlive;
    wasAlive = true;
    wasAsked ||= await askOwnerToStop(service.folder);
    if (performance.now() > deadline)
      throw new Failure(
        EXIT.refused,
        `The service, process ${last?.pid}, does not stop.`,
        'Killing it loses nothing that was answered.',
      );
  }
}
