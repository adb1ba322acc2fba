import { readFile } from 'node:fs/promises';
import { isIPv4, type Socket } from 'node:net';
import { endianness, release } from 'node:os';
import { Injectable } from '@nestjs/common';
import { entry } from '../core/collections.js';

/** A user's id; `gone` if that end has been closed, and `unknown` where the system does not say. */
export type Owner = number | 'gone' | 'unknown';

/** A table that changes while it is read can leave a line out. */
const LOOKS = 3;

/** Under WSL a program of Windows can call on loopback, and Linux then has no socket for it. */
const HAS_OUTSIDE_CALLERS = /microsoft/i.test(release());

function bytesOf(ipv6: string): Buffer {
  const [head, tail = []] = new URL(`http://[${ipv6.replace(/%.*/, '')}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((part) => part.split(':').filter(Boolean));
  const groups = [...head!, ...Array<string>(8 - head!.length - tail.length).fill(''), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex');
}

/** An address and a port as Linux lists them: the last `size` bytes, in words of the processor's order. */
function endOf(address: string, port: number, size: number): string {
  const bytes = bytesOf(isIPv4(address) ? `::ffff:${address}` : address).subarray(-size);
  const words = endianness() === 'LE' ? bytes.swap32() : bytes;
  return `${words.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
}

/** The owner of the socket with these two ends. A closed one is listed as root's, but has no inode. */
export function ownerIn(table: string, ends: string): Owner | undefined {
  const at = table.indexOf(` ${ends} `);
  if (at < 0) return undefined;
  const [, , , , , , uid, , inode] = table.slice(at, table.indexOf('\n', at)).trim().split(/ +/);
  return inode === '0' ? 'gone' : Number(uid);
}

/** Finds which user of this machine is at the other end of a connection. Only Linux tells. */
@Injectable()
export class ConnectionOwners {
  private readonly known = new WeakMap<Socket, Promise<Owner>>();
  private readonly readings = new Map<string, { last: Promise<unknown>; next?: Promise<string> }>();

  of(socket: Socket): Promise<Owner> {
    if (!this.known.has(socket)) this.known.set(socket, this.find(socket));
    return this.known.get(socket)!;
  }

  private async find({
    remoteAddress,
    remotePort,
    localAddress,
    localPort,
  }: Socket): Promise<Owner> {
    if (process.platform !== 'linux') return 'unknown';
    if (!remoteAddress || !localAddress) return 'gone';
    const endsIn = (size: number): string =>
      `${endOf(remoteAddress, remotePort!, size)} ${endOf(localAddress, localPort!, size)}`;
    for (let look = 0; look < LOOKS; look++) {
      const ipv4 = await this.read('/proc/net/tcp');
      // An IPv6 socket can call an IPv4 address too.
      const owner =
        (remoteAddress.includes('.') ? ownerIn(ipv4, endsIn(4)) : undefined) ??
        ownerIn(await this.read('/proc/net/tcp6'), endsIn(16));
      if (owner !== undefined) return owner;
      if (ipv4 === '') return 'unknown';
    }
    return HAS_OUTSIDE_CALLERS ? 'unknown' : 'gone';
  }

  /** A reading that begins after this call. It takes milliseconds, so all who ask meanwhile share the next. */
  private read(file: string): Promise<string> {
    const reading = entry(this.readings, file, () => ({ last: Promise.resolve() }));
    reading.next ??= reading.last.then(() => {
      reading.next = undefined;
      return readFile(file, 'latin1').catch((error: NodeJS.ErrnoException) => {
        // Any other failure, such as too many open files, could be brought about by a caller.
        if (error.code !== 'ENOENT' && error.code !== 'EACCES') throw error;
        return '';
      });
    });
    reading.last = reading.next.then(
      () => {},
      () => {},
    );
    return reading.next;
  }
}
