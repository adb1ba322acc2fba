import { Past } from '../../scripts/demo/past.js';
import { CATALOGUE } from '../support/catalogue.js';
import { outcomeOf } from '../support/client.js';
import { eventually, range } from '../support/processes.js';
import { launchService, startService, untilHealthy } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';

const MESSAGES = 12_000;
const VERIFIED = { ok: true, differences: [] };

/** As if an earlier release had made these projections' rows. */
const asOlder = (...names) =>
  `UPDATE agent_mail.revisions SET revision = 0 WHERE name IN ('${names.join("', '")}')`;
const WRONG_WORDS = `UPDATE agent_mail.search_pieces SET words = 'stale'`;

const eventsLeft = async (service) => {
  const { body } = await service.fetch('health');
  return Number(/(\d+) events are left/.exec(JSON.stringify(body))?.[1] ?? 0);
};

const found = async (project, query) =>
  (await project.get('mail/search', { query, sort: 'newest' })).messages.map(({ id }) => id);

describeOnBothStorages('a projection with a new revision', (newStorage, isServer) => {
  /** A stopped service's database with a long project, after `changes`. */
  async function longProject(...changes) {
    const storage = await newStorage();
    const service = await startService(storage.settings);
    const past = new Past('/work/long', 5);
    for (const name of ['api', 'web']) past.start(name, 'Working');
    past.reserve('api', 'held.ts', 'Editing');
    for (const index of range(MESSAGES))
      past.send('api', ['web'], index % (MESSAGES - 1) === 0 ? 'Zeppelin' : 'Routine');
    await past.importInto(service);
    await service.program.stop('SIGTERM');
    await storage.sql(changes.join(';'));
    return storage;
  }

  it('is rebuilt while work goes on, and goes on from where a kill stopped it', async () => {
    const { settings } = await longProject(asOlder('search'), WRONG_WORDS);
    const first = await startService(settings);
    const total = await eventsLeft(first);
    await first.in('/work/long').send('web', 'api', { subject: 'Zeppelin' });
    await eventually(async () => (await eventsLeft(first)) < total);
    await first.program.stop('SIGKILL');

    const second = await startService(settings);
    const left = await eventsLeft(second);
    expect([total > MESSAGES, left > 0, left < total]).toEqual([true, true, true]);
    const project = second.in('/work/long');
    await project.send('web', 'api', { subject: 'Zeppelin' });
    // A search waits, or is refused: it never sees a part of the rows.
    await eventually(
      async () => (await project.tryGet('mail/search', { query: 'x' })).status === 200,
    );
    expect(await found(project, 'zeppelin')).toEqual([MESSAGES + 2, MESSAGES + 1, MESSAGES, 1]);
    expect([await project.post('admin/verify'), await eventsLeft(second)]).toEqual([VERIFIED, 0]);
    expect(second.program.stdout).toMatch(
      /Rebuilding after an upgrade: \d+ events[^]*Everything is rebuilt/,
    );
    await second.program.stop();
  });

  it('lets no call decide on rows that are not rebuilt yet', async () => {
    const everything = CATALOGUE.projections.map(({ name }) => name);
    const { settings } = await longProject(asOlder(...everything), 'DELETE FROM agent_mail.holds');
    const service = await startService(settings, [], 503);
    const project = service.in('/work/long');
    const outcomes = new Set();
    const keepTrying = async () => {
      while ((await eventsLeft(service)) > 0)
        outcomes.add(outcomeOf(await project.tryReserve('web', 'held.ts')));
    };
    await Promise.all([keepTrying(), untilHealthy(service)]);
    outcomes.delete('503 unavailable');
    expect([...outcomes]).toEqual(['409 reservation_conflict']);
    expect((await project.send('api', 'web')).id).toBe(MESSAGES + 1);
    expect(await project.post('admin/verify')).toEqual(VERIFIED);
    await service.program.stop();
  });

  if (isServer)
    it('is shared by instances that start together', async () => {
      const { settings } = await longProject(asOlder('search', 'threads'), WRONG_WORDS);
      const instances = await Promise.all(range(3).map(() => startService(settings)));
      const projects = instances.map((instance) => instance.in('/work/long'));
      const keepSending = async (project) => {
        while ((await eventsLeft(project)) > 0)
          await project.send('web', 'api', { thread_id: 'busy' });
      };
      await Promise.all(projects.map(keepSending));
      for (const project of projects)
        expect(await found(project, 'zeppelin')).toEqual([MESSAGES, 1]);
      expect(await projects[0].post('admin/verify')).toEqual(VERIFIED);
      await Promise.all(instances.map(({ program }) => program.stop()));
    });

  it.each(['search', 'message.sent'])('refuses data of a release with a newer %s', async (name) => {
    const { settings, sql } = await newStorage();
    await (await startService(settings)).program.stop('SIGTERM');
    await sql(`UPDATE agent_mail.revisions SET revision = revision + 1 WHERE name = '${name}'`);
    const older = launchService({ ...settings, PORT: 0 });
    expect([await older.exited, older.output]).toEqual([
      1,
      expect.stringMatching(/upgrade this instance/),
    ]);
  });
});
