import { posix } from 'node:path';

const URL_SCHEME = /^[a-z][a-z0-9+.-]+:\/\//i;
const DRIVE = /^[a-z]:(\/|$)/i;
/** A password may hold slashes and @ signs, so it runs to the last @ before a host's name. */
const PASSWORD = /^[^/:@]*:(?!\d*\/)(.*@(?=[^/@.]+\.[^/@]+\/)|[^@/]*\/[^@]*@(?=[^/@]+\/))/;
const USER = /^[^/]*@/;

export function isFolder(name: string): boolean {
  return name.startsWith('/') || DRIVE.test(name);
}

/** Whether the name looks like `host.example/owner/repository`. */
export function isRemote(name: string): boolean {
  return !isFolder(name) && /^[^/]+\.[^/]+\/./.test(name);
}

function tidySegments(path: string): string {
  return posix.normalize(`/${path}`).replace(/(?<=.)\/$/, '');
}

function canonicalFolder(path: string): string {
  return DRIVE.test(path)
    ? `${path[0]!.toUpperCase()}:${tidySegments(path.slice(2))}`
    : tidySegments(path);
}

function canonicalRemote(remote: string): string {
  const isUrl = URL_SCHEME.test(remote);
  const address = remote.replace(URL_SCHEME, '');
  const credentials = (PASSWORD.exec(address) ?? USER.exec(address))?.[0] ?? '';
  let rest = address.slice(credentials.length);
  if (isUrl) rest = rest.replace(/[?#].*/s, '');
  // In `git@host:123/repo` the digits are an owner; elsewhere they are a port, which differs by protocol.
  if (isUrl || !credentials) rest = rest.replace(/^([^/]+?):\d+(?=\/|$)/, '$1');
  const path = tidySegments(rest.replace(/^([^/:[]+):/, '$1/').toLowerCase());
  return path.slice(1).replace(/(?<![./])(\/?\.git)+$/, '');
}

/** The one spelling under which a folder or a repository is stored. It holds no credentials. */
export function canonicalName(typed: string): string {
  const name = typed.trim().normalize('NFC').replaceAll('\\', '/');
  const local = name.replace(/^file:\/\/(\/(?=[a-z]:))?/i, '').replace(/^\/\/\?\/(?=[a-z]:)/i, '');
  if (isFolder(local)) return canonicalFolder(local);
  return /^[.~]/.test(name) ? name : canonicalRemote(name);
}
