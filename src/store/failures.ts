import pg from 'pg';
import { Problem, unavailable } from '../protocol/problem.js';

/** What a failure says of the database: nothing, that it refuses writes, or that it is away. */
export type Reach = 'call' | 'writes' | 'all';

interface Cause {
  reach: Reach;
  detail: string;
  /** What an operator can do about it. */
  remedy?: string;
}

/** A failure of the database itself, as a 503 that names its cause. */
export class DatabaseFailure extends Problem {
  readonly reach: Reach;

  constructor({ reach, detail, remedy }: Cause, cause?: unknown) {
    super('unavailable', detail, unavailable(detail, remedy).extras);
    this.reach = reach;
    this.cause = cause;
  }
}

export const READ_ONLY: Cause = {
  reach: 'writes',
  detail: 'The database is read-only.',
  remedy: 'Make it writable, or point AGENT_MAIL_DATABASE_URL at the primary.',
};

export const NO_CONNECTION_LEFT: Cause = {
  reach: 'all',
  detail: 'The database has no connection left for this instance.',
  remedy: "Raise max_connections or the user's connection limit.",
};

const DISK_FULL: Cause = {
  reach: 'writes',
  detail: "The database's disk is full.",
  remedy: 'Free some space on it.',
};

/** PostgreSQL ends its message with the system's own words, after the file's name. */
const diskFails = ({ message }: Error): Cause => ({
  reach: 'writes',
  detail: `The database cannot read or write its files on disk (${message.split(': ').at(-1)}).`,
  remedy: 'See to its disk, or its quota.',
});

const NOT_ALLOWED: Cause = {
  reach: 'writes',
  detail: 'The database denies this user a privilege that it needs.',
  remedy: "The service's log says which.",
};

const LOST: Cause = { reach: 'all', detail: 'The connection to the database was lost.' };
const away = (detail: string): Cause => ({ reach: 'all', detail });
const ofCall = (detail: string): Cause => ({ reach: 'call', detail });

/** By SQLSTATE; the first that matches counts. */
const SERVER_CAUSES: [RegExp, Cause][] = [
  [/^25006/, READ_ONLY],
  [/^53100/, DISK_FULL],
  [/^53300/, NO_CONNECTION_LEFT],
  [/^53200/, away('The database is out of memory.')],
  [/^53/, away('The database has run out of a resource.')],
  [/^42501/, NOT_ALLOWED],
  [/^28/, away('The database refuses this user or its password.')],
  [/^3D000/, away('The database that AGENT_MAIL_DATABASE_URL names does not exist.')],
  [/^55P03/, ofCall('The project is busy with another write.')],
  [/^40P01/, ofCall('The database ended this call to break a deadlock.')],
  [/^57014/, ofCall('The database took too long over this call.')],
  [/^25P03/, ofCall('This instance stalled in mid-write, and the database ended the write.')],
  [/^57P0[1-3]/, away('The database is shutting down, starting up or ending its connections.')],
  [/^(08|57)/, LOST],
];

/** By the system's code, or else by the driver's message. */
const LINK_CAUSES: [RegExp, Cause][] = [
  [/^ECONNREFUSED/, away('The database refuses connections: it is probably not running.')],
  [/^(ENOTFOUND|EAI_AGAIN)/, away("The database's host name cannot be resolved.")],
  [/CERT|SIGNATURE|SSL/, away('A secure connection to the database cannot be made.')],
  [/^timeout exceeded/, ofCall('Every connection to the database is busy with another call.')],
  [/^(ETIMEDOUT|E\w+UNREACH)|timeout|silent/, away('The database is not answering.')],
];

/** Where PostgreSQL reports a system error, such as a quota, that has no SQLSTATE of its own. */
const STORAGE_CODE = /^(md|fd|buffile|slru|xlog)\.c$/;

const firstMatch = (causes: [RegExp, Cause][], text: string): Cause | undefined =>
  causes.find(([pattern]) => pattern.test(text))?.[1];

function causeOf(error: Error): Cause | undefined {
  if (!(error instanceof pg.DatabaseError))
    return firstMatch(LINK_CAUSES, (error as NodeJS.ErrnoException).code ?? error.message) ?? LOST;
  const { code = '', file = '' } = error;
  if (/^58/.test(code) || (/^(XX|42501)/.test(code) && STORAGE_CODE.test(file)))
    return diskFails(error);
  // PgBouncer gives every refusal the same SQLSTATE.
  if (/max_client_conn/.test(error.message)) return NO_CONNECTION_LEFT;
  return firstMatch(SERVER_CAUSES, code);
}

/** Turns a failure of the database itself into 503; a faulty statement stays the error it is. */
export function classify(error: unknown): unknown {
  const cause = error instanceof Problem ? undefined : causeOf(error as Error);
  return cause ? new DatabaseFailure(cause, error) : error;
}

export const hasCause = (error: unknown, { detail }: Cause): boolean =>
  error instanceof DatabaseFailure && error.message === detail;

export function embeddedFailure(cause: Error): DatabaseFailure {
  return new DatabaseFailure({
    reach: 'all',
    detail: `The embedded database has stopped: ${cause.message}.`,
    remedy: 'It reopens by itself once the cause has gone, with all that was confirmed.',
  });
}

/** Any other call would work, so this says nothing of the database's health. */
export function missingPrivilege(error: unknown, detail: string, remedy: string): unknown {
  return hasCause(error, NOT_ALLOWED)
    ? new DatabaseFailure({ reach: 'call', detail, remedy }, (error as Error).cause)
    : error;
}

/** Whether the database refused the values themselves: a duplicate, an overflow, a NUL. */
export function isRefusalOfData(error: unknown): error is Error {
  return error instanceof pg.DatabaseError && /^(21|22|23|54)/.test(error.code ?? '');
}
