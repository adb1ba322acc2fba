/** The service's settings. Each is a flag of `agent-mail serve` and an environment variable. */
export const SETTING_HELP = {
  port: 'port to listen on (default: 3847)',
  host: 'address to listen on (default: 127.0.0.1)',
  databaseUrl: 'a PostgreSQL 15+ server (default: the embedded database)',
  dataDir: "where the embedded database lives (default: the user's data folder)",
  adminToken: 'turns authentication on',
  allowAnonymous: 'let other users and machines in with no token',
  allowedHosts: 'more names accepted in Host and Origin, separated by commas',
  rateLimit: 'writes a minute per agent; 0 is no limit (default: 6000)',
  notifications: 'false wakes waiting calls by polling alone (default: true)',
  logLevel: 'debug, info, warn, error or silent (default: info)',
} as const;

export type SettingName = keyof typeof SETTING_HELP;

export type SettingFlags = Partial<Record<SettingName, string | boolean>>;

export function flagOf(name: SettingName): string {
  return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export function variableOf(name: SettingName): string {
  return `AGENT_MAIL_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
