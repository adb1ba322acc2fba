import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { Problem } from '../../protocol/problem.js';

interface ParserError extends NodeJS.ErrnoException {
  rawPacket?: Buffer;
}

const REQUEST_LINE = /^([A-Z]+) (\/[^\r\n]*) (HTTP\/1\.[01])\r\n/;

const escapeByte = (byte: string): string => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;

/** The packet with its address percent-encoded, if that mends anything. */
function mend({ rawPacket }: ParserError): Buffer | undefined {
  const packet = rawPacket?.toString('latin1') ?? '';
  const [line, method, address, protocol] = REQUEST_LINE.exec(packet) ?? [];
  const escaped = address?.replace(/[^!-~]/g, escapeByte);
  if (escaped === address) return undefined;
  return Buffer.from(
    `${method} ${escaped} ${protocol}\r\nConnection: close\r\n${packet.slice(line!.length)}`,
    'latin1',
  );
}

/** A new connection to the server that begins with `first`, and goes on as the socket does. */
function bridge(socket: Socket, first: Buffer): Duplex {
  const inner = new Duplex({
    read: () => void socket.resume(),
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, () => done()),
    final: (done) => void socket.end(() => done()),
    destroy: (_error, done) => done(void socket.destroy()),
  });
  inner.on('finish', () => inner.destroy()).push(first);
  socket.removeAllListeners('data').on('data', (chunk) => inner.push(chunk) || socket.pause());
  socket
    .removeAllListeners('end')
    .on('end', () => inner.push(null))
    .on('close', () => inner.destroy());
  // The addresses tell which user is calling, and the time-out drops a reader that has stalled.
  const { remoteAddress, remotePort, localAddress, localPort } = socket;
  const setTimeout = (milliseconds: number): unknown => socket.setTimeout(milliseconds);
  return Object.assign(inner, { remoteAddress, remotePort, localAddress, localPort, setTimeout });
}

function refuse(socket: Duplex, { code }: ParserError): void {
  const problem =
    code === 'HPE_HEADER_OVERFLOW'
      ? new Problem('too_large', "The request's address and headers are too long.", {
          hint: 'Shorten the query string.',
        })
      : new Problem('invalid_request', `The request is not valid HTTP (${code}).`, {
          hint: 'Use http://, and percent-encode the address.',
        });
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} Refused`,
    'Content-Type: application/problem+json',
    `Content-Length: ${Buffer.byteLength(body)}`,
    'Connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}

/** curl sends `?query=认证` unescaped, which Node's parser refuses before any route sees it. */
export function handleUnparsableRequests(server: Server): void {
  const handled = new WeakSet<Duplex>();
  server.on('clientError', (error: ParserError, socket: Duplex) => {
    if (handled.has(socket)) return;
    handled.add(socket);
    const mended = mend(error);
    if (mended) server.emit('connection', bridge(socket as Socket, mended));
    else if (socket.writable && error.code?.startsWith('HPE_')) refuse(socket, error);
    else socket.destroy();
  });
}
