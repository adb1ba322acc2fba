import { randomUUID } from 'node:crypto';
import { outcomeOf } from '../support/client.js';
import { describeOnBothDatabases } from '../support/suites.js';

const repo = () => `example.com/acme/${randomUUID()}`;
const folder = () => `/work/${randomUUID()}`;

describeOnBothDatabases(
  'renaming',
  (service) => {
    const start = (path, repo, client = service()) =>
      client.in(path).post('session/start', { agent_name: 'api', repo });
    const tryRename = (path, name, forget) =>
      service().in(path).tryPost('admin/rename', { name, forget });

    it.each([
      ['a remote', repo, true],
      ['a name that init gave', () => `shop-${randomUUID()}`, true],
      ['a name that curl gave', () => `shop-${randomUUID()}`, false],
    ])('keeps clones that still give %s in the one project', async (_kind, newName, isRepo) => {
      const [was, now, path] = [newName(), repo(), folder()];
      await (isRepo ? start(path, was) : start(was));
      const { token } = await service().in(was).post('tokens');
      expect((await tryRename(was, `git@${now.replace('/', ':')}.git`)).body).toEqual({
        name: now,
        other_names: isRepo ? [path, was] : [was],
      });
      for (const client of [service(), service().withToken(token)]) {
        for (const name of [was, now]) {
          const answer = await start(folder(), name, client);
          expect([answer.project, answer.warnings]).toEqual([
            { name: now, created: false },
            undefined,
          ]);
        }
      }
      expect((await service().in(now).post('admin/verify')).ok).toBe(true);
    });

    it('to a label keeps that against its former one, and can still be tied to a repository', async () => {
      const [path, first, second, remote] = [folder(), randomUUID(), randomUUID(), repo()];
      await start(path);
      for (const name of [first, second]) await tryRename(path, name);
      expect((await start(path, first)).project).toEqual({ name: second, created: false });
      expect((await start(path, remote)).project).toEqual({ name: remote, created: false });
    });

    it('frees what it forgets, and replays to the same names', async () => {
      const [first, second, third, path] = [repo(), repo(), repo(), folder()];
      await start(path, first);
      await tryRename(first, second, [first, `${path}/`]);
      for (const name of [first, path])
        expect(outcomeOf(await service().in(name).tryGet('agents'))).toBe('404 unknown_project');
      await tryRename(second, first);
      await tryRename(first, third, first);
      expect((await tryRename(third, third)).body).toEqual({ name: third, other_names: [second] });
      expect(await service().in(third).events('project.renamed')).toHaveLength(3);
      expect((await service().in(third).post('admin/verify')).ok).toBe(true);
      expect((await start(path, first)).project).toEqual({ name: first, created: true });
    });

    it("refuses another project's name or folder, and what it cannot forget", async () => {
      const [own, other, othersFolder] = [repo(), repo(), folder()];
      await Promise.all([start(folder(), own), start(othersFolder, other)]);
      const outcomes = [
        await tryRename(own, other),
        await tryRename(own, othersFolder),
        await tryRename(own, repo(), [othersFolder]),
        await tryRename(own, own, [own]),
      ];
      expect(outcomes.map(outcomeOf)).toEqual([
        ...Array(2).fill('409 project_mismatch'),
        ...Array(2).fill('400 invalid_request'),
      ]);
      expect(await service().in(own).events('project.renamed')).toEqual([]);
    });

    it('gives a name to one of the projects and starts that race for it', async () => {
      const [wanted, ...names] = [repo(), repo(), repo(), repo()];
      for (const name of names) await start(name);
      await Promise.all([...names.map((name) => tryRename(name, wanted)), start(folder(), wanted)]);
      const { projects } = await service().get('projects');
      expect(projects.filter(({ name }) => name === wanted)).toHaveLength(1);
    });

    it('is what a start suggests when a known folder comes with a new repository', async () => {
      const [was, path] = [repo(), folder()];
      await start(path, was);
      expect((await start(path, repo())).warnings).toEqual([
        { code: 'path_ambiguous', detail: expect.stringContaining(`"${was}" was only renamed`) },
      ]);
    });

    it('is not undone by importing the project beside one with its former name', async () => {
      const [was, now] = [repo(), repo()];
      await start(was);
      await tryRename(was, now);
      const { text } = await service().in(now).tryGet('admin/export');
      await service().in(now).post('admin/delete', { confirm: now });
      await start(was);
      const answer = await service().fetch('admin/import', { method: 'POST', body: text });
      expect(outcomeOf(answer)).toBe('409 project_mismatch');
    });
  },
  { ADMIN_TOKEN: 'admin' },
);
