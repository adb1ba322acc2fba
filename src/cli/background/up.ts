import { isIPv6 } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { StartupError } from '../../core/problem.js';
import { SETTING_HELP, variableOf, type SettingName } from '../../core/setting-names.js';
import { readSettings, type Settings } from '../../core/settings.js';
import { VERSION } from '../../core/version.js';
import type { SharedFlags } from '../commands/context.js';
import { USER_FOLDERS, variable } from '../environment.js';
import { Failure, wrongUsage } from '../failure.js';
import { withProgress } from '../output/progress.js';
import { print, printJson, warn } from '../output/text.js';
import { findEndpoint } from '../service/endpoint.js';
import { lookAt, OWN_COMMAND, start, stop } from './control.js';
import { readRemembered, remember, rememberedAt, type Remembered } from './remembered.js';
import { status } from './status.js';

type Flags = SharedFlags & Partial<Record<SettingName, string | boolean>>;

/** What Node and the database's driver read. Nothing else of a caller's reaches the service. */
const KEPT_VARIABLES =
  /^(HOME|USER|USERNAME|USERPROFILE|APPDATA|SYSTEMROOT|TMPDIR|TEMP|TZ|PG[A-Z_]+|NODE_EXTRA_CA_CERTS)$/i;

/** A flag, else a variable, else what was remembered. An empty flag is the default again. */
function mergedSettings(flags: Flags, before: Remembered['settings'] = {}): Remembered['settings'] {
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

function wanted(flags: Flags, before: Remembered | undefined): Remembered {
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

/** Settings that do not start must not take the place of ones that do. */
async function replace(before: Remembered | undefined, service: Remembered): Promise<void> {
  remember(service);
  const wasRunning = await stop(service);
  try {
    await start(service);
  } catch (error) {
    remember(before ?? { ...service, isUp: false, settings: {} });
    if (before?.isUp && wasRunning)
      await start(before).then(
        () => warn('It is running with its earlier settings again.'),
        (again: Failure) => warn(again.message),
      );
    throw error;
  }
}

export async function up(flags: Flags): Promise<void> {
  const before = readRemembered();
  const service = wanted(flags, before);
  const { start: last } = await lookAt(service);
  const isSame = isDeepStrictEqual(before, service) && (last?.version ?? VERSION) === VERSION;
  await withProgress(() => 'Starting', isSame ? start(service) : replace(before, service));

  await status({ ...flags, url: service.url });
  const { url, token } = findEndpoint();
  if (!rememberedAt(url))
    warn(`Commands and hooks here call ${url}, as AGENT_MAIL_URL or the last login says.`);
  else if (service.settings.adminToken && !token)
    warn('It needs a token now: `agent-mail login` stores one for commands and hooks.');
}

export async function down({ json }: SharedFlags): Promise<void> {
  const service = readRemembered();
  if (service) remember({ ...service, isUp: false });
  const stopped = service ? await stop(service) : false;
  if (json) return printJson({ stopped });
  if (stopped || service?.isUp) print('It is down, and stays so until `agent-mail up`.');
  else print('Nothing that `agent-mail up` started is running.');
}
