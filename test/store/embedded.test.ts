import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, range, tempFolder } from '../support/processes.js';
import { dataFolder, launchService, startService } from '../support/service.js';

describe('the embedded database', () => {
  it('syncs to disk for each confirmed write', async () => {
    const folder = tempFolder();
    const [spy, tally] = [join(folder, 'spy.cjs'), join(folder, 'tally')];
    writeFileSync(
      spy,
      `const fs = require('fs');
       const { fsyncSync } = fs;
       fs.fsyncSync = (descriptor) => (fsyncSync(descriptor), fs.appendFileSync(${JSON.stringify(tally)}, '.'));`,
    );
    const service = await startService({}, ['--require', spy]);
    const project = await service.newProject('api');
    const syncs = () => readFileSync(tally).length;
    for (const index of range(10)) {
      const before = syncs();
      await project.reserve('api', `${index}.ts`);
      expect(syncs()).toBeGreaterThan(before);
    }
    await service.program.stop();
  });

  it('gets every file to the disk with few fsyncs, at its first start and after a kill', async () => {
    const [folder, DATA_DIR] = [tempFolder(), tempFolder()];
    const [spy, tally, database] = [
      join(folder, 'spy.cjs'),
      join(folder, 'tally'),
      join(DATA_DIR, 'database'),
    ];
    writeFileSync(
      spy,
      `const fs = require('fs');
       const { fsyncSync, writeFileSync } = fs;
       const note = (how, { ino }) => writeFileSync(${JSON.stringify(tally)}, how + ' ' + ino + '\\n', { flag: 'a' });
       fs.fsyncSync = (descriptor) => (fsyncSync(descriptor), note('fsync', fs.fstatSync(descriptor)));
       fs.writeFileSync = (path, data, options) =>
         (writeFileSync(path, data, options), options?.flag === 'rs+' && note('through', fs.statSync(path)));`,
    );
    const tables = () =>
      readdirSync(join(database, 'base'), { recursive: true })
        .filter((name) => /\/\d/.test(name))
        .map((name) => statSync(join(database, 'base', name)))
        .filter(({ size }) => size > 0);
    async function expectFlushed(files, service) {
      const flushes = readFileSync(tally, 'utf8');
      expect(files.length).toBeGreaterThan(30);
      expect(files.filter(({ ino }) => !flushes.includes(` ${ino}\n`))).toEqual([]);
      expect(flushes.match(/fsync/g).length).toBeLessThan(50);
      await service.newProject('api');
      await service.program.stop();
      writeFileSync(tally, '');
    }

    const first = await startService({ DATA_DIR }, ['--require', spy]);
    const openedAt = statSync(join(database, 'global/pg_control')).mtimeMs;
    await expectFlushed(
      tables().filter(({ mtimeMs }) => mtimeMs < openedAt),
      first,
    );
    const unflushed = tables().filter(({ mtimeMs }) => mtimeMs >= openedAt);
    await expectFlushed(unflushed, await startService({ DATA_DIR }, ['--require', spy]));
  });

  it('is closed to other users, in a data folder that is open to them', async () => {
    const DATA_DIR = dataFolder();
    for (const folder of [DATA_DIR, join(DATA_DIR, 'database')]) chmodSync(folder, 0o755);
    await (await startService({ DATA_DIR })).program.stop();
    expect(statSync(join(DATA_DIR, 'database')).mode & 0o777).toBe(0o700);
  });

  it('has one owner, even while that one is frozen', async () => {
    const DATA_DIR = dataFolder();
    const { program } = await startService({ DATA_DIR });
    program.signal('SIGSTOP');
    const second = launchService({ DATA_DIR, PORT: 0 });
    expect(await second.exited).toBe(1);
    expect(second.output).toMatch(
      /^agent-mail: Another agent-mail process is using .*AGENT_MAIL_DATA_DIR.*\n$/,
    );
    await program.stop();
  });

  it('loses nothing confirmed to kill -9, in its first start or in mid-write', async () => {
    const DATA_DIR = tempFolder();
    const first = launchService({ DATA_DIR, PORT: 0 });
    await eventually(() => existsSync(join(DATA_DIR, 'database.new', 'PG_VERSION')), 60_000);
    await first.stop('SIGKILL');

    const service = await startService({ DATA_DIR });
    const project = await service.newProject('api', 'web');
    const confirmed = [];
    const write = async () => {
      for (;;) confirmed.push((await project.send('api', 'web')).id);
    };
    const writers = Promise.allSettled(range(8).map(write));
    await eventually(() => confirmed.length >= 100);
    await service.program.stop('SIGKILL');
    await writers;

    const recovered = project.via(await startService({ DATA_DIR }));
    expect((await recovered.events('message.sent')).map(({ data }) => data.id)).toEqual(
      expect.arrayContaining(confirmed),
    );
    expect(await recovered.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
});
