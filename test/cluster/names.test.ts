import { outcomeOf } from '../support/client.js';
import { startPostgres } from '../support/postgres.js';
import { range } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

/** `here` remembers names, which then change through `there`. */
function names(startInstances) {
  let here;
  let there;
  beforeAll(async () => {
    const instances = await startInstances();
    [here, there] = [instances[0], instances.at(-1)];
  });
  const start = (instance, folder, repo, agent_name = 'api') =>
    instance.in(folder).post('session/start', { repo, agent_name });

  async function knownCheckout() {
    const { path } = await here.newProject();
    const repo = `git.example${path}`;
    await start(here, path, repo);
    await here.in(path).send('api', 'api');
    return { folder: here.in(path), repo };
  }

  it.each([
    ['a read', (folder) => folder.tryGet('mail/inbox', { agent_name: 'api' })],
    ['a write', (folder) => folder.trySend('api', 'api')],
    ['a write that is refused anyway', (folder) => folder.tryReserve('api', '../outside.ts')],
    [
      'a read with a key',
      (folder) => folder.tryPost('files/check', { paths: 'a.ts', idempotency_key: 'k' }),
    ],
    ['a wait', (folder) => folder.tryGet('events', { after: 100, wait: 60 })],
    ['a start', (folder) => folder.tryPost('session/start')],
  ])('%s learns at once that a folder has become ambiguous', async (_, call) => {
    const { folder, repo } = await knownCheckout();
    const before = await here.in(repo).events();
    await start(there, folder.path, `${repo}-fork`);
    expect(outcomeOf(await call(folder))).toBe('409 project_mismatch');
    expect(await here.in(repo).events()).toEqual(before);
  });

  it('a path in a new worktree is understood at once', async () => {
    const { folder, repo } = await knownCheckout();
    for (const [index, route] of ['files/check', 'files/reserve'].entries()) {
      await folder.post(route, { agent_name: 'api', paths: `${folder.path}/a.ts` });
      const worktree = `${folder.path}/trees/${index}`;
      await start(there, worktree, repo, 'web');
      await folder.via(there).reserve('web', `${index}.ts`);
      const { body } = await folder.tryPost(route, {
        agent_name: 'api',
        paths: `${worktree}/${index}.ts`,
      });
      expect(body.conflicts).toMatchObject([{ path: `${index}.ts` }]);
    }
  });

  it('a start learns at once that its project was tied to a repository', async () => {
    const { path } = await here.newProject('api', 'web');
    await start(there, path, `git.example${path}`);
    expect((await start(here, path)).project.name).toBe(`git.example${path}`);
  });

  it('starts that race from many folders make one project of a repository', async () => {
    const untied = await here.newProject('api');
    const repo = `git.example${untied.path}`;
    const folders = range(12).map((index) => `${untied.path}-${index}`);
    const answers = await Promise.all(
      [...folders, untied.path].map((folder, index) =>
        start(index % 2 ? here : there, folder, repo, `agent-${index}`),
      ),
    );
    expect(answers.filter(({ project }) => project.created).length).toBeLessThanOrEqual(1);
    const { projects } = await here.get('projects');
    expect(projects.filter(({ name }) => name === repo)).toMatchObject([
      { paths: expect.arrayContaining([...folders, untied.path]) },
    ]);
    expect(await here.in(repo).post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
}

describe('remembered names, embedded', () => names(async () => [await startService()]));

describeOnPostgres('remembered names, on two instances', () =>
  names(async () => {
    const { url } = await startPostgres();
    return Promise.all(range(2).map(() => startService({ DATABASE_URL: url })));
  }),
);
