import { once } from 'node:events';
import { serverOptions } from '../../src/store/server-url.js';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { freePort, tempFolder } from '../support/processes.js';
import { dataFolder, launchService, startService } from '../support/service.js';

async function refusalOf(settings) {
  const program = launchService({ PORT: 0, ...settings });
  expect(await program.exited).toBe(1);
  expect(program.output).toMatch(/^agent-mail: .+\n$/);
  return program.output;
}

describe('a start that cannot work says what to do in one line', () => {
  it.each([
    [{ PORT: 'eighty' }, /AGENT_MAIL_PORT must be/],
    [{ DATABASE_URL: 'mysql://x' }, /postgres:\/\//],
    [{ DATABASE_URL: 'postgres://me@127.0.0.1:1,127.0.0.1:2/mail' }, /several hosts.*one host/],
    [{ DATABASE_URL: 'postgres:///mail?host=127.0.0.1,127.0.0.2' }, /several hosts.*one host/],
    [{ DATABASE_URL: 'postgres://me:a/b@127.0.0.1:1/mail' }, /percent-encoded/],
    [{ DATABASE_URL: 'postgres://127.0.0.1:1/mail?sslrootcert=no.pem' }, /no.pem.*sslrootcert/],
    [{ HOST: '0.0.0.0' }, /AGENT_MAIL_ADMIN_TOKEN/],
  ])('for %j', async (settings, remedy) => {
    expect(await refusalOf(settings)).toMatch(remedy);
  });

  it('for a taken port', async () => {
    const squatter = createServer().unref();
    await once(squatter.listen(0, '127.0.0.1'), 'listening');
    expect(await refusalOf({ PORT: squatter.address().port })).toMatch(/is taken.*AGENT_MAIL_PORT/);
    squatter.close();
  });

  it('for a database that does not answer, without its password', async () => {
    const refusal = await refusalOf({
      DATABASE_URL: `postgres://me:s3cret,x@127.0.0.1:${await freePort()}/mail`,
    });
    expect(refusal).toMatch(/check that it is running/);
    expect(refusal).not.toContain('s3cret');
  });

  it('for a data folder that is a file', async () => {
    const DATA_DIR = join(tempFolder(), 'file');
    writeFileSync(DATA_DIR, '');
    expect(await refusalOf({ DATA_DIR })).toMatch(/AGENT_MAIL_DATA_DIR/);
  });

  it.each([
    ['of another PostgreSQL', 'PG_VERSION', '17\n', /PostgreSQL 17.*export.*import/],
    ['that lacks its version', 'PG_VERSION', '', /PG_VERSION is missing.*backup/],
    ['that is damaged', 'global/pg_control', 'x'.repeat(8192), /incompatible.*backup/],
  ])('for a database %s, which it leaves alone', async (_, file, content, remedy) => {
    const DATA_DIR = dataFolder();
    const path = join(DATA_DIR, 'database', file);
    writeFileSync(path, content);
    const refusal = await refusalOf({ DATA_DIR });
    expect(refusal).toMatch(remedy);
    expect(refusal).not.toContain('AGENT_MAIL_DATA_DIR');
    expect(readFileSync(path, 'utf8')).toBe(content);
  });
});

it('logs JSON lines with no message text and no token', async () => {
  const service = await startService({ ADMIN_TOKEN: 's3cret-admin', LOG_LEVEL: 'debug' });
  const project = await service.newProject('api');
  const { token } = await service.post('tokens');
  await project.withToken(token).send('api', 'web', { subject: 's3cret', body_md: 's3cret' });
  await project.withToken('s3cret-wrong').tryGet('mail/search', { query: 's3cret' });
  expect(await service.program.stop('SIGTERM')).toBe(0);
  const lines = service.program.output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ operation: 'send_message', status: 200 }));
  expect(service.program.output).not.toMatch(new RegExp(`s3cret|${token}`));
});

test("Supabase's transaction pooler is refused, and its session mode is not", () => {
  const at = (port) => () =>
    serverOptions(`postgres://me:x@aws-0-eu.pooler.supabase.com:${port}/postgres`);
  expect(at(6543)).toThrow(/transaction pooler.*5432/);
  expect(at(5432)).not.toThrow();
});
