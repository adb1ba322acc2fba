import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, range, sleep, tempFolder } from '../support/processes.js';
import { dataFolder, SMALL_HEAP, startService } from '../support/service.js';

const MiB = 1024 * 1024;

let service;
beforeAll(async () => {
  service = await startService({}, SMALL_HEAP);
});

function open(line, body = '', { length = Buffer.byteLength(body), port = service.port } = {}) {
  const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
  socket.write(`${line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n${body}`);
  return socket;
}

const statusOf = async (socket) => Number(String(await once(socket, 'data')).split(' ')[1]);

describe('a client that closes its sending side', () => {
  let project;
  beforeEach(async () => {
    project = await service.newProject('api', 'web');
    await project.send('web', 'api', { subject: '认证' });
    await project.reserve('web', 'held.ts');
  });
  const post = (route, input) =>
    text(
      open(`POST /api/${route}`, JSON.stringify({ project_path: project.path, ...input })).end(),
    );
  const get = (route, query = '') =>
    text(open(`GET /api/${route}?project_path=${project.path}&${query}`).end());

  it('gets the answer to a write, a read and an export', async () => {
    const mail = { sender_name: 'api', to: 'web', subject: 'Hello' };
    expect(await post('mail/send', mail)).toMatch(/^HTTP\/1.1 200 .*"id":2/s);
    expect(await get('mail/search', 'query=认证')).toMatch(/^HTTP\/1.1 200 .*"id":1/s);
    for (let turn = 0; turn < 20; turn++)
      await project.send('web', 'api', { body_md: '.'.repeat(200_000) });
    expect(await get('admin/export')).toMatch(/^HTTP\/1.1 200 .*"id":22,.*\r\n0\r\n\r\n$/s);
  });

  it('gets a large answer to an address that is not escaped', async () => {
    await project.post('session/start', { agent_name: '前端' });
    await project.send('web', '前端', { body_md: `${'.'.repeat(200_000)}end` });
    expect(await get('mail/inbox', 'agent_name=前端&full=true')).toMatch(
      /^HTTP\/1.1 200 .*\.end"/s,
    );
    expect((await service.fetch('health')).status).toBe(200);
  });

  it('is answered without a wait, and left holding nothing by one', async () => {
    const waiting = { agent_name: 'api', wait: 300 };
    expect(await get('mail/inbox', 'agent_name=api&wait=300')).toMatch(/"timed_out":false/);
    expect(await get('mail/inbox', 'agent_name=web&wait=300')).toMatch(/"timed_out":true/);
    expect(await post('files/reserve', { ...waiting, paths: 'free.ts' })).toMatch(/^HTTP\/1.1 200/);
    expect(await post('files/reserve', { ...waiting, paths: 'held.ts' })).toMatch(
      /^HTTP\/1.1 409 .*Nothing was reserved/s,
    );
    await project.release('web');
    expect(await project.reservations()).toEqual(['api free.ts']);
  });
});

it('stalled senders and readers are dropped, the oldest senders first, and shut nobody out', async () => {
  const project = await service.newProject('api');
  for (let turn = 0; turn < 8; turn++) {
    const reason = '𠮷'.repeat(2000);
    await project.reserve(
      'api',
      range(250).map((index) => `${turn}/${index}.ts`),
      { reason },
    );
  }
  const reader = open(`GET /api/files/history?limit=2000&project_path=${project.path}`).pause();

  const [senders, statuses] = [[], []];
  const almostAll = ' '.repeat(2 * MiB - 1);
  for (let turn = 0; turn < 50; turn++) {
    senders.push(open('POST /api/mail/send', almostAll, { length: 2 * MiB }));
    statuses.push(statusOf(senders.at(-1)));
    await new Promise((resolve) => senders.at(-1).write('', resolve));
  }
  for (const route of ['/mcp', '/api/admin/import']) {
    senders.push(open(`POST ${route}`, '{', { length: 100 }));
    statuses.push(statusOf(senders.at(-1)));
  }
  await project.send('api', 'api', { body_md: '.'.repeat(200_000) });

  // Each is 503 if it was dropped to make room, and otherwise 408 in the end.
  const answered = await Promise.all(statuses);
  expect([answered[0], ...answered.slice(-3)]).toEqual([503, 408, 408, 408]);
  expect(answered.filter((status) => status === 408).length).toBeLessThanOrEqual(32 + 2);
  await eventually(() => senders.at(-1).readableEnded);

  await sleep(17_000);
  expect(await text(reader)).not.toMatch(/"has_more"/);
  for (const socket of [reader, ...senders]) socket.destroy();
});

it('an import that is killed leaves nothing in the temporary folder', async () => {
  const [DATA_DIR, folder, usual] = [dataFolder(), tempFolder(), process.env.TMPDIR];
  process.env.TMPDIR = folder;
  const { port, program } = await startService({ DATA_DIR }).finally(() => {
    if (usual === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = usual;
  });
  const upload = open('POST /api/admin/import', ' '.repeat(30 * MiB), { length: 60 * MiB, port });
  // More than the system's buffers hold, so the service is spooling it.
  await new Promise((resolve) => upload.write(' ', resolve));
  await program.stop('SIGKILL');
  upload.destroy();
  expect(readdirSync(folder)).toEqual([]);
});
