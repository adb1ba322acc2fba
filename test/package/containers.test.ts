import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { parse } from 'yaml';
import { startService } from '../support/service.js';

const { environment } = parse(readFileSync('docker-compose.yml', 'utf8')).services['agent-mail'];

const statusFor = ({ port }, host) =>
  new Promise((resolve) =>
    get({ host: '127.0.0.1', port, path: '/api/projects', headers: { host } }, (response) =>
      resolve(response.resume().statusCode),
    ),
  );

test.each([
  ['', [200, 200, 200, 403]],
  ['mail.example.com', [200, 200, 200, 200]],
])("compose lets other containers in, with the user's hosts as %j", async (own, statuses) => {
  const ALLOWED_HOSTS = environment.AGENT_MAIL_ALLOWED_HOSTS.replace(/\$\{.*\}/, own);
  const service = await startService({ ALLOWED_HOSTS });
  const hosts = ['localhost', 'agent-mail', 'host.docker.internal', 'mail.example.com'];
  expect(await Promise.all(hosts.map((host) => statusFor(service, `${host}:3847`)))).toEqual(
    statuses,
  );
  await service.program.stop();
});
