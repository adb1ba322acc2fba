import { isIPv4, type Socket } from 'node:net';
import { endianness, release } from 'node:os';
import { Injectable } from '@nestjs/common';
import { SocketTable, type Owner } from './socket-table.js';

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

/** Finds which user of this machine is at the other end of a connection. Only Linux tells. */
@Injectable()
export class ConnectionOwners {
  private readonly known = new WeakMap<Socket, Promise<Owner>>();
  private readonly ipv4 = new SocketTable('/proc/net/tcp');
  private readonly ipv6 = new SocketTable('/proc/net/tcp6');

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
      const inIpv4 = remoteAddress.includes('.') ? await this.ipv4.ownerOf(endsIn(4)) : undefined;
      if (inIpv4 !== undefined) return inIpv4;
      // An IPv6 socket can call an IPv4 address too, unless the system has no IPv6.
      const inIpv6 = await this.ipv6.ownerOf(endsIn(16));
      const lacksIpv6 = inIpv6 === 'unknown' && remoteAddress.includes('.');
      if (inIpv6 !== undefined && !lacksIpv6) return inIpv6;
    }
    return HAS_OUTSIDE_CALLERS ? 'unknown' : 'gone';
  }
}
