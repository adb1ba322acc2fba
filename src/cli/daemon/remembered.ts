import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SettingName } from '../../protocol/setting-names.js';
import { USER_FOLDERS } from '../system/environment.js';
import { wrongUsage } from '../system/failure.js';
import { readPrivateFile, writePrivateFile } from '../system/private-file.js';

export const SERVICE_FILE = join(USER_FOLDERS.config, 'service.json');

/** What `up` was given. It is all that a later start goes by. */
export interface Remembered {
  /** False after `down`: nothing starts the service then. */
  isUp: boolean;
  url: string;
  settings: Partial<Record<SettingName, string>>;
  env: NodeJS.ProcessEnv;
  /** Node, and the script that runs the service. */
  command: [string, string];
  /** Has its log, its lock and the record of its starts. */
  folder: string;
}

const MEMBERS = ['url', 'settings', 'env', 'command', 'folder'] as const;
const REMEDY = 'run `agent-mail up` again with its settings';

export function readRemembered(file = SERVICE_FILE): Remembered | undefined {
  const service = readPrivateFile<Remembered>(file, REMEDY);
  if (!service || MEMBERS.every((name) => service[name])) return service;
  throw wrongUsage(`${file} is not as \`agent-mail up\` wrote it.`, `Delete it, and ${REMEDY}.`);
}

/** Whether it would start with no mail. */
export const lacksDatabase = ({ settings: { databaseUrl, dataDir } }: Remembered): boolean =>
  !databaseUrl && !existsSync(join(dataDir!, 'database'));

export const remember = (service: Remembered): void => writePrivateFile(SERVICE_FILE, service);

const placeOf = (url: string): string =>
  url.replace(/^http:\/\/(127\.0\.0\.1|\[::1\])(?=:|$)/, 'http://localhost');

/** The service that `up` started, if this is its address. */
export function rememberedAt(url: string): Remembered | undefined {
  const service = readRemembered();
  return service && placeOf(service.url) === placeOf(url) ? service : undefined;
}
