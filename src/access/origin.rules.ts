import { quote } from '../common/text.js';
import { isLoopback, type Settings } from '../core/settings.js';
import { Problem } from '../protocol/problem.js';
import type { Owner } from './socket-table.js';

type Policy = Pick<Settings, 'adminToken' | 'allowedHosts'>;

const parse = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

/** A name listed without a port is accepted on any. */
const isListed = (url: URL, { allowedHosts }: Policy): boolean =>
  allowedHosts.includes(url.host) || allowedHosts.includes(url.hostname);

function forbidden(header: string, value: string): Problem {
  return new Problem('forbidden', `The ${header} ${quote(value)} is not accepted.`, {
    hint: 'Call through localhost, or list the name in AGENT_MAIL_ALLOWED_HOSTS.',
  });
}

/** Without a token, a foreign Host means a web page whose name was pointed at this machine. */
export function requireKnownHost(host: string | undefined, policy: Policy): void {
  if (policy.adminToken || host === undefined) return;
  const url = /[@/\\?#]/.test(host) ? undefined : parse(`http://${host}`);
  if (!url || !(isLoopback(url.hostname) || isListed(url, policy))) throw forbidden('Host', host);
}

export function requireOwnOrigin(
  origin: string | undefined,
  host: string | undefined,
  policy: Policy,
): void {
  if (origin === undefined) return;
  const url = /^https?:\/\//i.test(origin) ? parse(origin) : undefined;
  const isOwn = url && url.host === parse(`${url.protocol}//${host}`)?.host;
  if (!url || !(isOwn || isListed(url, policy))) throw forbidden('Origin', origin);
}

/** Without a token, the mail is only for the user who runs the service. Root can read it anyway. */
export function requireOwnUser(caller: Owner, ownUser: number | undefined): void {
  if (caller === 'unknown' || caller === ownUser || caller === 0) return;
  const who = caller === 'gone' ? 'a program that has closed its connection' : `user ${caller}`;
  throw new Problem(
    'forbidden',
    `This service is for the user who runs it, and this call came from ${who}.`,
    {
      hint: 'To let other users in, start it with AGENT_MAIL_ADMIN_TOKEN and give each a token, or with AGENT_MAIL_ALLOW_ANONYMOUS=true.',
    },
  );
}
