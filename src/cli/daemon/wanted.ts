import { isIPv6 } from 'node:net';
import { readSettings, type Settings } from '../../core/settings.js';
import { StartupError } from '../../protocol/problem.js';
import {
  SETTING_HELP,
  variableOf,
  type SettingFlags,
  type SettingName,
} from '../../protocol/setting-names.js';
import { USER_FOLDERS, variable } from '../system/environment.js';
import { wrongUsage } from '../system/failure.js';
import { OWN_COMMAND } from './control.js';
import type { Remembered } from './remembered.js';

/** What Node and the database's driver read. Nothing else of a caller's reaches the service. */
const KEPT_VARIABLES =
  /^(HOME|USER|USERNAME|USERPROFILE|APPDATA|SYSTEMROOT|TMPDIR|TEMP|TZ|PG[A-Z_]+|NODE_EXTRA_CA_CERTS)$/i;

/** A flag, else a variable, else what was remembered. An empty flag is the default again. */
function mergedSettings(
  flags: SettingFlags,
  before: Remembered['settings'] = {},
): Remembered['settings'] {
  const values = (Object.keys(SETTING_HELP) as SettingName[]).map((name) => [
    name,
    String(flags[name] ?? variable(variableOf(name)) ?? before[name] ?? '').trim(),
  ]);
  return Object.fromEntries(values.filter(([, value]) => value)) as Remembered['settings'];
}

function checked(settings: Remembered['settings']): Settings {
  try {
    const read = readSettings(settings, {});
    if (read.port === 0) throw new StartupError('AGENT_MAIL_PORT must not be 0 for `up`.');
    return read;
  } catch (error) {
    throw error instanceof StartupError ? wrongUsage(error.message) : error;
  }
}

function urlOf({ host, port }: Settings): string {
  const name = ['127.0.0.1', '0.0.0.0', '::'].includes(host) ? 'localhost' : host;
  return `http://${isIPv6(name) ? `[${name}]` : name}${port === 80 ? '' : `:${port}`}`;
}

/** The service that an `up` asks for. */
export function wanted(flags: SettingFlags, before: Remembered | undefined): Remembered {
  const settings = mergedSettings(flags, before?.settings);
  const read = checked(settings);
  const kept = Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name));
  return {
    isUp: true,
    url: urlOf(read),
    settings: { ...settings, dataDir: read.dataDir },
    env: { ...before?.env, ...Object.fromEntries(kept) },
    command: OWN_COMMAND,
    folder: before?.folder ?? USER_FOLDERS.log,
  };
}
