import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { FolderInUse, lockFolder } from '../../protocol/folder-lock.js';
import { REBUILDING } from '../../protocol/problem.js';
import type { SettingFlags } from '../../protocol/setting-names.js';
import { VERSION } from '../../protocol/version.js';
import { lookAt, start, stop } from '../daemon/control.js';
import {
  lacksDatabase,
  readRemembered,
  remember,
  type Remembered,
  rememberedAt,
} from '../daemon/remembered.js';
import { wanted } from '../daemon/wanted.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { type Health, readHealth } from '../service-client/health.js';
import { type SharedFlags, USER_FOLDERS } from '../system/environment.js';
import { EXIT, Failure, isRefusal, NotStarted } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';
import { status } from './status.js';
import { withProgress } from './views/progress.js';

/** One `up` or `down` at a time, or each would undo the other's steps. */
async function withCommandLock<T>(work: () => Promise<T>): Promise<T> {
  // Two that ask at once can both be refused, so the pauses differ.
  for (; ; await sleep(50 + Math.random() * 200)) {
    const lock = await lockFolder(join(USER_FOLDERS.log, 'commands')).catch((error: unknown) => {
      if (!(error instanceof FolderInUse)) throw error;
    });
    if (lock) return work().finally(() => lock.release());
  }
}

const serviceAt = ({ url }: Remembered): Promise<Health | undefined> =>
  readHealth({ url }, { revivalMs: 0 }).catch(() => undefined);

/** It is asked first, as a start would make a database before it finds its port taken. */
async function requireNoOther(service: Remembered): Promise<void> {
  const other = await serviceAt(service);
  if (!other) return;
  throw new Failure(
    EXIT.refused,
    `${service.url} is taken by an agent-mail ${other.version} that \`up\` did not start. Nothing was changed.`,
    'Stop that one, and give `agent-mail up` the same --data-dir or --database-url as it had, if any.',
  );
}

/** Settings that do not start must not take the place of ones that did. */
async function replace(before: Remembered | undefined, service: Remembered): Promise<void> {
  remember(service);
  const wasRunning = await stop(service);
  try {
    await start(service);
  } catch (error) {
    remember(before ?? { ...service, isUp: false });
    if (!before || !(error instanceof NotStarted)) throw error;
    const isBack =
      before.isUp &&
      wasRunning &&
      (await start(before).then(
        () => true,
        () => false,
      ));
    const outcome = isBack
      ? 'It is running with its earlier settings again.'
      : 'Its earlier settings are kept.';
    throw new Failure(error.exitCode, `It did not start. ${error.why}`, `${outcome} ${error.hint}`);
  }
}

async function bringUp(flags: SettingFlags): Promise<Remembered> {
  const before = readRemembered();
  const service = wanted(flags, before);
  const { start: last, isAlive } = await lookAt(service);
  if (!isAlive || (before && before.url !== service.url)) await requireNoOther(service);
  const isNew = lacksDatabase(service);
  const isSame = isDeepStrictEqual(before, service) && (last?.version ?? VERSION) === VERSION;
  await (isSame ? start(service) : replace(before, service));
  if (isNew) warn(`It has made a new, empty database in ${service.settings.dataDir}.`);
  return service;
}

/** A new release may have to replay the log before it can answer. */
async function untilRebuilt({ url }: Remembered): Promise<void> {
  const isRebuilding = (): Promise<boolean> =>
    readHealth({ url }, { revivalMs: 0 }).then(
      () => false,
      (error: unknown) => isRefusal(error, 'unavailable') && error.problem.detail === REBUILDING,
    );
  while (await isRebuilding()) await sleep(250);
}

export async function up(flags: SharedFlags & SettingFlags): Promise<void> {
  const service = await withProgress(
    () => 'Starting',
    withCommandLock(() => bringUp(flags)),
  );
  await withProgress(() => 'Rebuilding stored data', untilRebuilt(service));
  await status({ ...flags, url: service.url });
  const { url, token } = findEndpoint();
  if (!rememberedAt(url))
    warn(`Commands and hooks here call ${url}, as AGENT_MAIL_URL or the last login says.`);
  else if (service.settings.adminToken && !token)
    warn('It needs a token now: `agent-mail login` stores one for commands and hooks.');
}

/** Gives whether it was up. */
async function takeDown(): Promise<boolean> {
  const service = readRemembered();
  if (service) remember({ ...service, isUp: false });
  const wasRunning = await stop(service ?? { folder: USER_FOLDERS.log });
  if (service?.isUp && !wasRunning && (await serviceAt(service)))
    throw new Failure(
      EXIT.refused,
      `A service still answers at ${service.url}. \`up\` did not start it, or ${service.folder} was removed since.`,
      'End its process yourself. Nothing will start it again.',
    );
  return wasRunning || (service?.isUp ?? false);
}

export async function down({ json }: SharedFlags): Promise<void> {
  const stopped = await withProgress(() => 'Stopping', withCommandLock(takeDown));
  if (json) return printJson({ stopped });
  print(
    stopped
      ? 'It is down, and stays so until `agent-mail up`.'
      : 'Nothing that `agent-mail up` started is running.',
  );
}
