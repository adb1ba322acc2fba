import type pg from 'pg';
import { StartupError } from '../protocol/problem.js';

const SETTING = 'AGENT_MAIL_DATABASE_URL';

/** The hosts of a URL come between its last @ and its path, or in a parameter. */
const SEVERAL_HOSTS = /^\w+:\/\/(?:[^/?]*@)?[^@/?]*,[^@/?]*(?:[/?]|$)|[?&]host=[^&]*(?:,|%2c)/i;

const SUPABASE_TRANSACTION_POOLER = /[@/][\w.-]+\.supabase\.com?:6543(?:[/?]|$)/i;

/** What to do about a failure to start on a server, by its code and message. The first match counts. */
const REMEDIES: [RegExp, string][] = [
  [/^42501 .* postinit\.c$/, 'GRANT CONNECT on the database to this user'],
  [
    /^42501/,
    'let this user create the schema agent_mail, or create it for them with CREATE SCHEMA agent_mail AUTHORIZATION <user>',
  ],
  [
    /^25006/,
    `its tables must be made or upgraded first, so point ${SETTING} at a writable primary`,
  ],
  [/^53100/, 'free some space on its disk'],
  [/^53300|max_client_conn/, "raise max_connections or the user's connection limit"],
  [/^57P03/, 'try again when it has started'],
  [/^3D000/, `create that database, or correct its name in ${SETTING}`],
  [/no encryption/, `if it wants TLS, add sslmode=verify-full to ${SETTING}`],
  [/^28|SASL/, `correct the user and password in ${SETTING}, and see that pg_hba.conf admits them`],
  [
    /does not support SSL/,
    `agent-mail never falls back to plain text by itself, so write sslmode=disable in ${SETTING}, or turn TLS on in the server`,
  ],
  [
    /^\w*(CERT|SIGNATURE)/,
    `use the host name in its certificate, and add sslrootcert=<its authority's file> to ${SETTING}; sslmode=no-verify encrypts without checking`,
  ],
  [/^(ENOENT|EACCES|EISDIR) \w+: /, `correct sslrootcert, sslcert or sslkey in ${SETTING}`],
  [
    /^ERR_INVALID_URL|URI malformed/,
    `write ${SETTING} as postgres://user:password@host:5432/database, with any of /?#% in the password percent-encoded`,
  ],
  [
    /^/,
    `check that it is running and that ${SETTING} is right, or unset that to use the embedded database`,
  ],
];

/** Spells what libpq takes in the way that `pg` takes it. */
function forDriver(url: string): string {
  if (SEVERAL_HOSTS.test(url)) {
    throw new StartupError(
      `${SETTING} lists several hosts, which agent-mail cannot choose among: write one host, such as a DNS name or proxy that follows the primary.`,
    );
  }
  if (SUPABASE_TRANSACTION_POOLER.test(url)) {
    throw new StartupError(
      `${SETTING} names Supabase's transaction pooler, which loses the replies to statements that are sent together: write port 5432, its session mode, in place of 6543.`,
    );
  }
  const [address, ...rest] = url.split('?');
  const parameters = rest.join('?').split('&').filter(Boolean);
  const followsLibpq = parameters.includes('uselibpqcompat=true');
  // Node trusts the public authorities unless it is given a file.
  const trustsSystem = parameters.includes('sslrootcert=system');
  const kept = parameters
    .filter((parameter) => !trustsSystem || !/^ssl(rootcert|mode)=/.test(parameter))
    .concat(trustsSystem ? 'sslmode=verify-full' : [])
    // `pg` takes these as verify-full too, but prints a page about it.
    .map((parameter) =>
      followsLibpq
        ? parameter
        : parameter.replace(/^sslmode=(prefer|require|verify-ca)$/, 'sslmode=verify-full'),
    );
  return kept.length > 0 ? `${address}?${kept.join('&')}` : address!;
}

export function serverOptions(url: string): pg.ClientConfig {
  return {
    connectionString: forDriver(url),
    application_name: 'agent-mail',
    connectionTimeoutMillis: 4000,
    keepAlive: true,
    // Routers forget a connection that stays silent for minutes.
    keepAliveInitialDelayMillis: 15_000,
  };
}

export function explainServerFailure(error: unknown): StartupError {
  const { message, code = '', file = '' } = error as NodeJS.ErrnoException & { file?: string };
  const [, remedy] = REMEDIES.find(([pattern]) => pattern.test(`${code} ${message} ${file}`))!;
  return new StartupError(`Cannot use PostgreSQL (${message || code}): ${remedy}.`);
}
