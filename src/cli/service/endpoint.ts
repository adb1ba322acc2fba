import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { USER_FOLDERS, variable } from '../environment.js';
import { wrongUsage } from '../failure.js';

const DEFAULT_URL = 'http://localhost:3847';

export const LOGIN_FILE = join(USER_FOLDERS.config, 'login.json');

export interface Endpoint {
  url: string;
  token?: string;
}

/** A token is kept under its service's address, so that no other service is ever sent it. */
interface Logins {
  url?: string;
  tokens: Record<string, string>;
}

export function readLogins(): Logins {
  if (!existsSync(LOGIN_FILE)) return { tokens: {} };
  try {
    return { tokens: {}, ...(JSON.parse(readFileSync(LOGIN_FILE, 'utf8').trim()) as object) };
  } catch {
    throw wrongUsage(`${LOGIN_FILE} cannot be read as JSON.`, 'Delete it, and log in again.');
  }
}

export function writeLogins(logins: Logins): void {
  const draft = `${LOGIN_FILE}.${process.pid}`;
  mkdirSync(dirname(LOGIN_FILE), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, LOGIN_FILE);
}

function tidyUrl(typed: string): string {
  const address = typed.includes('://') ? typed : `http://${typed}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw wrongUsage(
      "The service's address is not an http or https URL.",
      `Give --url or AGENT_MAIL_URL in the form ${DEFAULT_URL}.`,
    );
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+$/, '');
}

export function findEndpoint(givenUrl?: string): Endpoint {
  const logins = readLogins();
  const url = tidyUrl(givenUrl ?? variable('AGENT_MAIL_URL') ?? logins.url ?? DEFAULT_URL);
  return { url, token: variable('AGENT_MAIL_TOKEN') ?? logins.tokens[url] };
}
