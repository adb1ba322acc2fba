import { outcomeOf } from '../support/client.js';
import { eventually } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';

describeOnBothStorages('where agents and files are', (newStorage) => {
  let service;
  beforeAll(async () => (service = await startService((await newStorage()).settings)));

  const start = (project_path, more) =>
    service.post('session/start', { project_path, agent_name: 'a', ...more });

  it("keeps an agent's host, checkout and branch until a start changes them", async () => {
    const project = await service.newProject();
    const place = { host: 'laptop', checkout: 'C:\\工作\\shop', branch: 'login' };
    expect((await start(project.path, place)).agent).toMatchObject(place);
    await start(project.path, { branch: '' });
    expect((await project.get('agents')).agents).toMatchObject([{ ...place, branch: '' }]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('takes a name for a file when told so, through renewal, handoff, waiting and replay', async () => {
    const project = await service.newProject('a', 'b', 'c');
    const asFile = { files: ['gradlew', 'a.ts', 'bin/*', 'docs/'] };
    const held = await project.reserve('a', ['gradlew', 'a.ts'], asFile);
    expect(held.map(({ is_file }) => is_file)).toEqual([true, undefined]);
    await project.post('files/renew', { agent_name: 'a' });
    await project.post('files/handoff', { agent_name: 'a', to: 'c', subject: 'Yours' });
    await project.reserve('b', '**/*.py');

    const conflicts = async (path, more) =>
      (await project.post('files/check', { paths: path, agent_name: 'c', ...more })).conflicts;
    expect(await conflicts('gradlew')).toHaveLength(1);
    expect(await conflicts('gradlew', asFile)).toEqual([]);
    for (const path of ['bin/*', 'docs/']) expect(await conflicts(path, asFile)).toHaveLength(1);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

    const waiting = project.reserve('a', 'gradlew', { ...asFile, wait: 60 });
    const { blocked_by } = await eventually(
      async () => (await project.get('files/waiters')).waiters[0],
    );
    expect(blocked_by).toMatchObject([{ agent_name: 'c' }]);
    await project.release('c', ['gradlew']);
    expect(await waiting).toMatchObject([{ path: 'gradlew', is_file: true }]);
  });

  it.each([
    [['C:\\work\\one', '/mnt/c/work/one', '/c/work/one', '/cygdrive/c/work/one']],
    [['/mnt/d/work/two', 'd:/work/two', '/d/work/two/']],
    [['/home/me/three', '\\\\wsl$\\Ubuntu\\home\\me\\three']],
    [['\\\\wsl.localhost\\Debian\\home\\me\\four', '/home/me/four']],
  ])('takes %j for one folder', async (spellings) => {
    const starts = await Promise.all(spellings.map((path) => start(path)));
    expect(starts.filter(({ project }) => project.created)).toHaveLength(1);
    await start(spellings[0], { agent_name: 'b' });
    await service.in(spellings[0]).reserve('b', 'src/a.ts');
    for (const path of spellings) {
      const refusal = await service.in(path).tryReserve('a', `${spellings.at(-1)}/src/a.ts`);
      expect(outcomeOf(refusal)).toBe('409 reservation_conflict');
    }
  });

  it('warns of a new project inside, or nearly named like, a known one', async () => {
    await start('/srv/billing', { repo: 'git.example.com/acme/billing' });
    const warnings = async (...given) => (await start(...given)).warnings;
    const naming = (relation) => [
      {
        code: 'similar_project',
        detail: expect.stringMatching(`${relation} .*"git.example.com/acme/billing"`),
      },
    ];
    expect(await warnings('/srv/billing/src')).toEqual(naming('lies inside'));
    expect(await warnings('/srv/billing/src')).toBeUndefined();
    expect(await warnings('/srv/billing/lib', { repo: 'lib' })).toEqual(naming('lies inside'));
    for (const name of ['/srv/biling', '/srv/Billing', 'git.example.com/fork/billing'])
      expect(await warnings(name)).toEqual(naming('nearly like'));
    for (const name of [
      '/srv/api',
      '/srv/app',
      '/srv/worker-1',
      '/srv/worker-2',
      '/srv/billing-ui',
    ])
      expect(await warnings(name)).toBeUndefined();
  });
});
