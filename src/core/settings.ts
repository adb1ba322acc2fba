import { BlockList, isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { StartupError } from '../protocol/problem.js';
import {
  SETTING_HELP,
  variableOf,
  type SettingFlags,
  type SettingName,
} from '../protocol/setting-names.js';
import { choice, flag, integer, textual, type FieldKind } from './field-kinds.js';

export class Settings {
  port = 3847;
  host = '127.0.0.1';
  databaseUrl?: string;
  dataDir = envPaths('agent-mail', { suffix: '' }).data;
  adminToken?: string;
  allowAnonymous = false;
  allowedHosts: string[] = [];
  rateLimit = 6000;
  notifications = true;
  logLevel = 'info';
}

const trimmed = (check: (text: string) => string | undefined = () => undefined): FieldKind =>
  textual(check, {}, (text) => text.trim());

const hostUrl = (name: string): string => (name.includes('://') ? name : `http://${name}`);

const hostList: FieldKind = {
  schema: { type: 'array' },
  convert: (raw) =>
    String(raw)
      .toLowerCase()
      .split(/[\s,;]+/)
      .filter(Boolean),
  fault: (names) =>
    (names as string[]).every((name) => URL.canParse(hostUrl(name)) && !name.includes('*'))
      ? undefined
      : 'must be host names separated by commas, with no wildcards',
};

const KINDS: Record<SettingName, FieldKind> = {
  port: integer(0, 65_535),
  host: trimmed(),
  databaseUrl: trimmed((url) =>
    /^postgres(ql)?:\/\//i.test(url)
      ? undefined
      : 'must look like postgres://user:password@host:5432/database',
  ),
  dataDir: textual(
    () => undefined,
    {},
    (folder) => resolve(folder.trim()),
  ),
  adminToken: trimmed((token) =>
    /^[!-~]+$/.test(token)
      ? undefined
      : 'must be ASCII with no spaces; make one with `openssl rand -hex 32`',
  ),
  allowAnonymous: flag,
  allowedHosts: hostList,
  rateLimit: integer(0),
  notifications: flag,
  logLevel: choice(['debug', 'info', 'warn', 'error', 'silent']),
};

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const bare = host.toLowerCase().replace(/^\[|\]$/g, '');
  return bare === 'localhost' || loopback.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4');
}

/** A flag wins over its variable; an empty value means the default. */
export function readSettings(flags: SettingFlags, env: NodeJS.ProcessEnv): Settings {
  const settings = new Settings();
  for (const name of Object.keys(SETTING_HELP) as SettingName[]) {
    const typed = String(flags[name] ?? env[variableOf(name)] ?? '');
    if (typed.trim() === '') continue;
    const value = KINDS[name].convert(typed);
    const fault = KINDS[name].fault(value);
    if (fault) throw new StartupError(`${variableOf(name)} ${fault}.`);
    Object.assign(settings, { [name]: value });
  }
  settings.allowedHosts = settings.allowedHosts.map((name) => new URL(hostUrl(name)).host);
  if (!isLoopback(settings.host) && !settings.adminToken && !settings.allowAnonymous) {
    throw new StartupError(
      `Listening on ${settings.host} would let anyone in: set AGENT_MAIL_ADMIN_TOKEN, or AGENT_MAIL_ALLOW_ANONYMOUS=true if something else guards the port.`,
    );
  }
  return settings;
}
