import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { parse } from 'yaml';
import { parseLine } from '../../src/access/socket-table.js';
import { eventually, launch, run } from '../support/processes.js';
import { startService } from '../support/service.js';

const NOBODY = { uid: 65534, gid: 65534, cwd: '/' };
const canBeAnother = process.platform === 'linux' && process.getuid() === 0;
const hasIpv6 = await new Promise((resolve) => {
  const probe = createServer().on('error', () => resolve(false));
  probe.listen(0, '::1', () => probe.close(() => resolve(true)));
});

const compose = parse(readFileSync('docker-compose.yml', 'utf8')).services['agent-mail'];

const statusAs = async (user, url, ...words) =>
  (await run('curl', ['-sgw', '\n%{http_code}', url, ...words], user)).stdout.split('\n').at(-1);

test('a socket that has been closed is not taken for one of root', () => {
  const line = (uid, inode) =>
    `  7: 0100007F:A0F2 0100007F:0F07 05 00000000:00000000 03:00001754 00000000 ${uid} 0 ${inode} 3\n`;
  expect([line(1000, 42), line(0, 42), line(0, 0)].map(parseLine)).toEqual(
    [1000, 0, 'gone'].map((owner) => ['0100007F:A0F2 0100007F:0F07', owner]),
  );
});

(canBeAnother ? describe : describe.skip)('another user of the machine (run as root)', () => {
  let service;
  let project;
  beforeAll(async () => {
    service = await startService();
    project = await service.newProject('api');
  });

  it('gets health and the page, and otherwise a refusal that names the remedy', async () => {
    const statuses = (user, paths) =>
      Promise.all(paths.map((path) => statusAs(user, service.url + path)));
    const guarded = ['/api/projects', `/api/admin/export?project_path=${project.path}`, '/metrics'];
    expect(await statuses({}, guarded)).toEqual(['200', '200', '200']);
    expect(await statuses(NOBODY, [...guarded, '/mcp'])).toEqual(Array(4).fill('403'));
    expect(await statuses(NOBODY, ['/api/health', '/'])).toEqual(['200', '200']);
    const { stdout } = await run('curl', ['-s', `${service.url}/api/projects`], NOBODY);
    expect(JSON.parse(stdout)).toMatchObject({
      detail: expect.stringContaining('user 65534'),
      hint: expect.stringMatching(/AGENT_MAIL_ADMIN_TOKEN.*AGENT_MAIL_ALLOW_ANONYMOUS/),
    });
  });

  it('is told from the owner however it connects', async () => {
    const ways = [
      [`${service.url}/api/projects`, '--interface', '127.0.0.9'],
      // An address that is not escaped comes in by a way of its own.
      [`${service.url}/api/mail/search?project_path=${project.path}&query=认证`],
    ];
    const onIpv6 = hasIpv6 && (await startService({ HOST: '::1' }));
    if (onIpv6)
      ways.push(
        [`http://[::1]:${onIpv6.port}/api/projects`],
        [`http://[::ffff:127.0.0.1]:${service.port}/api/projects`, '-H', 'Host: localhost'],
      );
    for (const way of ways)
      expect([await statusAs({}, ...way), await statusAs(NOBODY, ...way)]).toEqual(['200', '403']);
  });

  it('deletes nothing by hanging up before it is looked at', async () => {
    const body = JSON.stringify({ project_path: project.path, confirm: project.path });
    const request = `POST /api/admin/delete HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
    service.program.signal('SIGSTOP');
    const script = `printf %s "$0" > /dev/tcp/127.0.0.1/${service.port}`;
    expect(await launch('bash', ['-c', script, request], NOBODY).exited).toBe(0);
    service.program.signal('SIGCONT');
    await eventually(() => /"delete_project","status":403/.test(service.program.output));
    expect((await project.get('agents')).agents).toHaveLength(1);
  });

  it.each([
    // In a container the owner's curl is a stranger too.
    [{ ALLOW_ANONYMOUS: compose.environment.AGENT_MAIL_ALLOW_ANONYMOUS }, []],
    [{ ADMIN_TOKEN: 'admin' }, ['-H', 'Authorization: Bearer admin']],
  ])('is let in by %j', async (settings, words) => {
    const { url, program } = await startService(settings);
    expect(await statusAs(NOBODY, `${url}/api/projects`, ...words)).toBe('200');
    await program.stop();
  });
});
