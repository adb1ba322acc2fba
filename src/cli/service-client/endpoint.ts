import { join } from 'node:path';
import { readRemembered } from '../daemon/remembered.js';
import { USER_FOLDERS, variable } from '../system/environment.js';
import { wrongUsage } from '../system/failure.js';
import { readPrivateFile, writePrivateFile } from '../system/private-file.js';

const DEFAULT_URL = 'http://localhost:3847';

export const LOGIN_FILE = join(USER_FOLDERS.config, 'login.json');

export interface Endpoint {
  url: string;
  token?: string;
  /** For a hook: when its calls must be over, in milliseconds from the start of its process. */
  deadline?: number;
}

/** A token is kept under its service's address, so that no other service is ever sent it. */
interface Logins {
  url?: string;
  tokens: Record<string, string>;
}

export const readLogins = (): Logins => ({
  tokens: {},
  ...readPrivateFile<Logins>(LOGIN_FILE, 'log in again'),
});

export const writeLogins = (logins: Logins): void => writePrivateFile(LOGIN_FILE, logins);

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
  // The address of `up` stays after `down`: whatever listens at the default must not get the token.
  const url = tidyUrl(
    givenUrl ?? variable('AGENT_MAIL_URL') ?? logins.url ?? readRemembered()?.url ?? DEFAULT_URL,
  );
  return { url, token: variable('AGENT_MAIL_TOKEN') ?? logins.tokens[url] };
}
