import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const AT_ONCE = { ask: (_chunk, pass) => pass(), answer: (_chunk, pass) => pass() };

/**
 * A TCP relay to a database on loopback, which can swallow traffic as a dead link does. `carrier`
 * makes, for each connection, what decides when a chunk is passed on.
 */
export async function startRelay(databaseUrl, carrier = () => AT_ONCE) {
  const url = new URL(databaseUrl);
  let target = Number(url.port);
  const links = new Set();
  let swallowing = false;
  const server = createServer({ noDelay: true }, (client) => {
    const link = {
      dead: swallowing,
      ends: [client, connect({ port: target, host: '127.0.0.1', noDelay: true })],
    };
    links.add(link);
    const { ask, answer } = carrier();
    for (const [from, to] of [link.ends, link.ends.toReversed()]) {
      const carry = from === client ? ask : answer;
      from.on('data', (chunk) => link.dead || carry(chunk, () => to.write(chunk)));
      from.on('error', () => {});
      from.on('close', () => {
        if (link.dead) return;
        to.end();
        links.delete(link);
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = String(server.address().port);
  return {
    url: url.href,
    /** The open connections go silent for ever, and so do new ones until `heal`. */
    blackHole() {
      swallowing = true;
      for (const link of links) link.dead = true;
    },
    /** New connections go to this port, as after a failover. The open ones stay where they are. */
    pointAt(port) {
      target = port;
    },
    heal() {
      swallowing = false;
    },
    close() {
      server.close();
      for (const { ends } of links) for (const socket of ends) socket.destroy();
    },
  };
}
