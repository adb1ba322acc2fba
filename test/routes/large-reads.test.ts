import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { eventually, range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const megabytesOf = ({ program }, kind) =>
  new RegExp(`${kind}:\\s+(\\d+)`).exec(readFileSync(`/proc/${program.pid}/status`, 'utf8'))[1] /
  1024;

describeOnBothDatabases('large reads', (service) => {
  let project;
  beforeAll(async () => {
    project = await service().newProject('api', 'web');
    for (let count = 0; count < 17; count++)
      await project.send('web', 'api', { thread_id: 't', body_md: '.'.repeat(260_000) });
  });

  it('hold little memory, and let small calls pass', async () => {
    const before = megabytesOf(service(), 'VmHWM');
    const routes = [
      ['mail/inbox', { agent_name: 'api', full: true }],
      ['mail/inbox', { agent_name: 'api', full: true, wait: 5 }],
      ['mail/thread/t', { full: true }],
      ['mail/outbox', { agent_name: 'web', full: true }],
      ['events'],
      ['admin/export'],
    ];
    let answered = 0;
    const reads = range(60).map(async (index) => {
      const { status, text } = await project.tryGet(...routes[index % routes.length]);
      answered++;
      return status === 200 && text.length > 2_000_000;
    });
    await Promise.race(reads);
    await project.post('files/check', { paths: 'a.ts' });
    await project.inbox('api');
    expect(answered).toBeLessThan(30);
    expect(await Promise.all(reads)).toEqual(Array(60).fill(true));
    expect(megabytesOf(service(), 'VmHWM') - before).toBeLessThan(250);
  });

  it('wait while readers have yet to take 64 MiB, and go on when those leave', async () => {
    const project = await service().newProject('api');
    // Escaped, these make an answer of 8 MB, which is more than the system's own buffers take.
    for (let count = 0; count < 17; count++)
      await project.send('api', 'api', { thread_id: 't', body_md: '"'.repeat(260_000) });
    let begun = 0;
    const stalled = range(60).map(() => {
      const socket = connect(service().port, '127.0.0.1').on('error', () => {});
      const query = `agent_name=api&full=true&project_path=${project.path}`;
      socket.write(`GET /api/mail/inbox?${query} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
      void once(socket, 'readable').then(() => begun++);
      return socket;
    });
    await eventually(() => begun >= 9);
    const next = project.inbox('api', { full: true });
    // Each of these would have let another large read go.
    for (let count = 0; count < 100; count++) await project.post('files/check', { paths: 'a.ts' });
    for (const route of ['files/reservations', 'mail/messages', 'tasks', 'mail/thread/t'])
      await project.get(route);
    expect(begun).toBeLessThan(20);
    for (const socket of stalled) socket.destroy();
    expect((await next).messages).toHaveLength(16);
  });
});
