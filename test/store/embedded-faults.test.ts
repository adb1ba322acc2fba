import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { outcomeOf } from '../support/client.js';
import { cleanEnv, eventually, freePort, launch, range, sleep } from '../support/processes.js';
import {
  BIN,
  dataFolder,
  limitFileSize,
  startService,
  untilHealthy,
  warningsOf,
} from '../support/service.js';
import { describeWith } from '../support/suites.js';

const subjectsIn = async (project) =>
  (await project.events('message.sent')).map(({ data }) => data.subject);

describe('a paused embedded database', () => {
  it('carries on with the writes that it was in the middle of', async () => {
    const service = await startService();
    const project = await service.newProject('api');
    let isOver = false;
    const write = async (index) => {
      while (!isOver) await project.reserve('api', `${index}.ts`);
    };
    const writers = Promise.all(range(4).map(write));
    for (let pauses = 0; pauses < 3; pauses++) {
      await sleep(300);
      service.program.signal('SIGSTOP');
      await sleep(4200);
      service.program.signal('SIGCONT');
    }
    isOver = true;
    await writers;
    expect(warningsOf(service)).toEqual([]);
    await service.program.stop();
  });
});

describe('an embedded database that spins', () => {
  async function startSpinner() {
    const DATA_DIR = dataFolder();
    await (await startService({ DATA_DIR })).program.stop('SIGTERM');
    const db = await PGlite.create(join(DATA_DIR, 'database'));
    await db.exec(`
      CREATE FUNCTION spin() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOOP END LOOP; END';
      CREATE TRIGGER spin BEFORE INSERT ON agent_mail.messages
        FOR EACH ROW WHEN (NEW.subject = 'Spin') EXECUTE FUNCTION spin()`);
    await db.close();
    return startService({ DATA_DIR });
  }

  it('is ended and reopened, while health and SIGTERM go on working', async () => {
    const service = await startSpinner();
    const project = await service.newProject('api');
    const spin = async () => {
      const stuck = project.trySend('api', 'api', { subject: 'Spin' });
      await eventually(async () => (await service.fetch('health')).status === 503);
      return { stuck };
    };
    await project.send('api', 'api', { subject: 'Before' });
    expect((await (await spin()).stuck).body).toMatchObject({
      status: 503,
      detail: expect.stringMatching(/no progress/),
    });
    await untilHealthy(service);
    expect(await subjectsIn(project)).toEqual(['Before']);
    expect(warningsOf(service)).toEqual([expect.stringMatching(/no progress/)]);

    const { stuck } = await spin();
    stuck.catch(() => {});
    expect(await service.program.stop('SIGTERM')).toBe(0);
  });
});

describeWith(['prlimit'], 'an embedded database that cannot write', () => {
  it('says why, keeps what it confirmed, and comes back by itself', async () => {
    const service = await startService();
    const project = await service.newProject('api');
    await project.send('api', 'api', { subject: 'Before' });
    limitFileSize(service, 1000);
    const refusals = [await project.trySend('api', 'api'), await service.fetch('health')];
    expect(refusals.map(({ body }) => body)).toMatchObject(
      Array(2).fill({ status: 503, detail: expect.stringMatching(/File too large/) }),
    );
    await eventually(() => warningsOf(service).length > 1);

    limitFileSize(service);
    await untilHealthy(service);
    await project.send('api', 'api', { subject: 'After' });
    expect(await subjectsIn(project)).toEqual(['Before', 'After']);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

    limitFileSize(service, 0);
    expect(outcomeOf(await project.trySend('api', 'api'))).toBe('503 unavailable');
    expect(await service.program.stop('SIGTERM')).toBe(0);
  });

  it('never starts an empty mailbox in place of a folder that has gone', async () => {
    const DATA_DIR = dataFolder();
    const service = await startService({ DATA_DIR });
    const project = await service.newProject('api');
    await project.send('api', 'api');
    limitFileSize(service, 0);
    await project.trySend('api', 'api');
    await eventually(() => /has stopped/.test(service.program.output));
    await sleep(400);
    const [folder, elsewhere] = ['database', 'moved'].map((name) => join(DATA_DIR, name));
    renameSync(folder, elsewhere);
    limitFileSize(service);
    await eventually(() => /PG_VERSION is missing/.test(service.program.output));

    writeFileSync(join(elsewhere, 'postmaster.pid'), '');
    renameSync(elsewhere, folder);
    await untilHealthy(service);
    expect((await project.get('agents')).agents).toHaveLength(1);
    await service.program.stop();
  });

  it('outlives a log that cannot be written either', async () => {
    const [port, AGENT_MAIL_DATA_DIR] = [await freePort(), dataFolder()];
    const program = launch(
      'bash',
      ['-c', 'exec "$0" "$1" serve --port "$2" >/dev/full', process.execPath, BIN, port],
      { env: cleanEnv({ AGENT_MAIL_DATA_DIR }) },
    );
    const health = `http://127.0.0.1:${port}/api/health`;
    await eventually(async () => (await fetch(health).catch(() => {}))?.ok, 60_000);
    expect(await program.stop('SIGTERM')).toBe(0);
  });
});
