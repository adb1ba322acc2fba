import { LIMITS } from '../../src/protocol/limits.js';
import { outcomeOf } from '../support/client.js';
import { range } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';
import { describeOnBothDatabases } from '../support/suites.js';
import { fileOf, hashOf, meeting, placeOf, report, reportOf } from './reports.js';

const collisionsOf = async (project, agent_name) =>
  (await project.get('changes', { agent_name })).collisions;

describeOnBothDatabases('reports of changes', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('api', 'web')));

  it('shows a conflict to both sides, each with its own lines, and blocks nothing', async () => {
    const theirs = await report(project, 'api');
    for (const version of [2, 3])
      await report(project, 'web', { files: [fileOf('a.ts', version)], ...meeting(theirs) });

    const conflict = { kind: 'conflict', path: 'a.ts' };
    expect(await collisionsOf(project, 'web')).toEqual([
      { ...conflict, agent_name: 'api', branch: 'api-branch', lines: [[3, 4]] },
    ]);
    expect(await collisionsOf(project, 'API')).toEqual([
      { ...conflict, agent_name: 'web', branch: 'web-branch', lines: [[7, 7]] },
    ]);
    expect(outcomeOf(await project.tryReserve('web', 'a.ts'))).toBe('200');
  });

  it('takes no finding about a report that has changed since', async () => {
    const old = await report(project, 'api');
    await report(project, 'api', { files: [fileOf('b.ts')] });
    await report(project, 'web', meeting(old));
    expect(await collisionsOf(project)).toEqual([]);
  });

  it('keeps a conflict that a checkout which has not fetched cannot see', async () => {
    const theirs = await report(project, 'api');
    const own = await report(project, 'web', meeting(theirs));
    await report(project, 'api', meeting(own, 'unknown'));
    expect(await collisionsOf(project, 'api')).toMatchObject([{ kind: 'conflict' }]);
  });

  it('keeps a report for each branch of a clone, wherever that is checked out', async () => {
    const clone = { checkout_id: hashOf(1), clone: hashOf(1) };
    await report(project, 'api', { ...clone, branch: 'first', unattended: 'branch' });
    await report(project, 'api', { ...clone, branch: 'second' });
    await report(project, 'web', { ...clone, branch: 'second', checkout_id: hashOf(2) });
    expect((await project.get('changes')).changes).toMatchObject([
      { branch: 'second', checkout: '/work/web' },
      { branch: 'first', set_aside: true },
    ]);
  });

  it.each([
    ['it is empty', () => report(project, 'api', { files: [] })],
    ['it is dropped', () => project.post('changes/drop', placeOf('api'))],
    [
      'another sees that it has landed',
      (version) => report(project, 'web', { compared: [version], landed: [version] }),
    ],
  ])('clears a report and its conflicts when %s', async (_, clear) => {
    const theirs = await report(project, 'api');
    await report(project, 'web', meeting(theirs));
    await clear(theirs);
    expect(await project.get('changes')).toMatchObject({
      changes: [{ agent_name: 'web' }],
      collisions: [],
    });
  });

  it('filters by a path or a glob, and keeps projects apart', async () => {
    await report(project, 'api', {
      files: ['src/a.ts', '文档/说明.md'].map((path) => fileOf(path)),
    });
    await report(project, 'web', { files: [fileOf('src/[id].css')] });
    const pathsUnder = async (path) =>
      (await project.get('changes', { path })).changes.flatMap(({ paths }) => paths).sort();
    expect(await pathsUnder('src/')).toEqual(['src/[id].css', 'src/a.ts']);
    expect(await pathsUnder('**/*.md')).toEqual(['文档/说明.md']);
    expect((await (await service().newProject('api')).get('changes')).changes).toEqual([]);
  });

  it('puts nothing in the log but its notices', async () => {
    const before = await project.events();
    await report(project, 'api');
    await project.post('changes/drop', placeOf('api'));
    expect(await project.events()).toEqual(before);
  });

  it.each([
    ['a member that could carry code', [{ ...fileOf('a.ts'), text: 'secret' }]],
    ['text in place of a hash', [{ ...fileOf('a.ts'), result: 'const secret' }]],
    ['too many files', range(LIMITS.reportFiles + 1).map((at) => fileOf(`${at}`))],
    ['too many bytes', range(1000).map((at) => fileOf(`${at}`.padEnd(600, 'x')))],
  ])('refuses %s, and keeps the last report', async (_, files) => {
    await report(project, 'api');
    const { status, body } = await project.tryPost('changes/report', reportOf('api', { files }));
    expect([400, 413]).toContain(status);
    expect(body.detail).toContain('files');
    expect((await project.get('changes')).changes).toMatchObject([{ paths: ['a.ts'] }]);
  });

  it('forgets the oldest report past the limit', async () => {
    for (const at of range(LIMITS.reportsPerProject + 1))
      await report(project, `${at}`, { agent_name: undefined });
    expect((await project.get('changes/reports')).versions).toHaveLength(LIMITS.reportsPerProject);
    expect(await project.post('changes/drop', placeOf('0'))).toMatchObject({ dropped: false });
    expect(await project.post('changes/drop', placeOf('1'))).toMatchObject({ dropped: true });
  });

  it('tells of an overwrite only where another agent holds the file', async () => {
    const [{ id }] = await project.reserve('api', 'src/');
    const overwrite = (agent_name, paths) =>
      project.post('changes/overwrite', { agent_name, paths, reservation_ids: [id] });
    expect((await overwrite('api', ['src/a.ts'])).holders).toEqual([]);
    expect((await overwrite('web', ['lib/a.ts'])).holders).toEqual([]);
    expect((await overwrite('web', ['src/a.ts'])).holders).toEqual(['api']);
    expect([await project.subjects('api'), await project.subjects('web')]).toEqual([
      ['web changed what you have reserved: src/a.ts'],
      ['You changed what api has reserved: src/a.ts'],
    ]);
  });
});

describeOnBothStorages('a stored report', (newStorage) => {
  it(`outlasts a restart, and expires after ${LIMITS.reportDays} days`, async () => {
    const { settings, sql } = await newStorage();
    const first = await startService(settings);
    const project = await first.newProject('api', 'web');
    await report(project, 'web', meeting(await report(project, 'api')));
    await first.program.stop('SIGTERM');
    for (const [name, age] of [
      ['api', `${LIMITS.reportDays} days 1 minute`],
      ['web', `${LIMITS.reportDays - 1} days`],
    ]) {
      await sql(
        `UPDATE agent_mail.change_reports SET reported_at = now() - interval '${age}' WHERE agent_name = '${name}'`,
      );
    }
    expect(await project.via(await startService(settings)).get('changes')).toMatchObject({
      changes: [{ agent_name: 'web' }],
      collisions: [],
    });
  });
});

describeOnBothDatabases(
  'a token that is bound to one agent',
  (service) => {
    let project;
    let bound;
    let theirs;
    const authors = async () =>
      (await project.get('changes', { limit: 200 })).changes.map(({ agent_name }) => agent_name);
    beforeEach(async () => {
      project = await service().newProject('api', 'web');
      bound = project.withToken((await project.post('tokens', { agent_name: 'web' })).token);
      theirs = await report(project, 'api');
    });

    it("cannot replace, clear or drop another's report, nor a person's", async () => {
      await report(project, 'person', { agent_name: undefined });
      for (const place of ['api', 'person'].map(placeOf)) {
        const tries = [
          await bound.tryPost('changes/report', reportOf('web', place)),
          await bound.tryPost('changes/report', reportOf('web', { ...place, files: [] })),
          await bound.tryPost('changes/drop', place),
        ];
        expect(tries.map(outcomeOf)).toEqual(Array(3).fill('403 forbidden'));
      }
      await report(bound, 'web');
      expect(await bound.post('changes/drop', placeOf('web'))).toEqual({ dropped: true });
      expect(await authors()).toEqual([null, 'api']);
    });

    it('cannot call it landed, or crowd it out', async () => {
      await report(bound, 'web', { compared: [theirs], landed: [theirs] });
      expect(await authors()).toEqual(['web', 'api']);
      for (const index of range(LIMITS.reportsPerProject))
        await report(bound, 'web', placeOf(index));
      expect(await authors()).toEqual([...Array(LIMITS.reportsPerProject - 1).fill('web'), 'api']);
    });

    it('cannot take it by saying that it works there, even when the author has gone', async () => {
      await bound.post('session/start', placeOf('api'));
      await project.post('session/end', { agent_name: 'api' });
      const cleared = reportOf('web', { ...placeOf('api'), files: [] });
      expect(outcomeOf(await bound.tryPost('changes/report', cleared))).toBe('403 forbidden');
      expect(await authors()).toEqual(['api']);
    });
  },
  { ADMIN_TOKEN: 'admin' },
);
