import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { heldBy, Scene, stopped } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();

const denied = (path) => TOOLS.claude.denial(heldBy('peer', path));
const editOf = (session, file_path) =>
  session.fire('edit', { tool_name: 'Edit', tool_input: { file_path } });
const projectAt = async ({ bench }, cwd) => (await bench.json(cwd, 'start --as bob')).project.name;

test('a file in a submodule is one file from either side', async () => {
  const scene = new Scene(service);
  const { bench, root } = scene;
  // `git submodule` is a script.
  bench.env.PATH += ':/usr/bin:/bin';
  const library = new Scene(service, undefined, bench);
  scene.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'vendor/lib');
  await scene.wire();
  await scene.hold('vendor/lib/src/held.ts');
  const inside = join(root, 'vendor/lib');

  for (const cwd of [root, inside])
    expect(await editOf(await scene.started('claude', {}, cwd), `${inside}/src/held.ts`)).toEqual(
      denied('vendor/lib/src/held.ts'),
    );
  expect(await bench.commit(inside, 'src/held.ts')).toMatchObject(
    stopped('vendor/lib/src/held.ts'),
  );

  await bench.ok(inside, ['init', 'claude', '--project', library.project.path]);
  expect(await bench.commit(inside, 'src/held.ts')).toMatchObject(
    stopped('vendor/lib/src/held.ts'),
  );
  expect(await projectAt(scene, inside)).toBe(scene.project.path);
  expect((await scene.cli('reserve src/held.ts --as bob', inside)).code).toBe(1);
  // The holder in a clone of the library alone is heeded too.
  await library.hold('src/free.ts');
  expect(await bench.commit(inside, 'src/free.ts')).toMatchObject(stopped('src/free.ts'));
});

test('a link and its target are one file, whichever is reserved and however', async () => {
  const scene = new Scene(service, { 'AGENTS.md': '', 'src/a.ts': '', 'docs/guide.md': '' });
  const { bench, root } = scene;
  const links = {
    'CLAUDE.md': 'AGENTS.md',
    lib: 'src',
    manual: 'docs',
    'next.ts': 'src/unborn.ts',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  await scene.wire();
  await scene.hold('src/', 'manual/*.md');
  await bench.ok(root, 'reserve CLAUDE.md --as peer');
  const session = await scene.started();
  await projectAt(scene, root);
  const alias = join(tempFolder(), 'alias');
  symlinkSync(root, alias);

  for (const path of ['AGENTS.md', 'CLAUDE.md', 'lib/a.ts', 'next.ts']) {
    expect(await session.edit(path)).toBeDefined();
    expect((await scene.cli(['reserve', join(alias, path), '--as', 'bob'], alias)).code).toBe(1);
  }
  expect(await session.edit('docs/guide.md')).toEqual(denied('manual/guide.md'));
  expect(await bench.commit(root, 'docs/guide.md', { AGENT_MAIL_AGENT: 'bob' })).toMatchObject(
    stopped('manual/guide.md'),
  );
  expect(await session.objection('rm next.ts lib')).toBeUndefined();
  expect((await bench.json(root, 'release CLAUDE.md --as peer')).released).toHaveLength(1);
});

test("a file in another wired repository is checked in that one's project", async () => {
  const api = await Scene.wired(service, 'claude');
  const web = new Scene(service, undefined, api.bench);
  await web.wire();
  const held = join(api.root, 'src/held.ts');
  const [inWeb, inNone] = [await web.started(), web.session('claude', {}, tempFolder())];
  for (const session of [inWeb, inNone]) {
    expect(await editOf(session, held)).toEqual(denied('src/held.ts'));
    expect(await session.objection(`cd '${api.root}' && rm -r src`)).toEqual(
      heldBy('peer', 'src/held.ts'),
    );
  }
  expect(await inWeb.edit('src/held.ts')).toBeUndefined();

  for (const words of ['start', 'reserve src/free.ts'])
    await api.bench.ok(api.root, words, { env: inWeb.shellEnv });
  expect(await api.project.reservations()).toContain(`${inWeb.name} src/free.ts`);
  expect(await editOf(inWeb, join(api.root, 'src/free.ts'))).toBeUndefined();
});

test('a repository inside another answers to both, and a start in it names the outer', async () => {
  const scene = await Scene.wired(service, 'claude');
  const { bench, root } = scene;
  await scene.hold('tools/');
  const session = await scene.started();
  write(root, { 'tools/a.ts': '', 'src/.git/empty': '' });
  bench.git(join(root, 'tools'), 'init');
  expect(await session.edit('tools/a.ts')).toEqual(denied('tools/a.ts'));
  expect((await scene.cli('start', join(root, 'tools'))).stderr).toContain(
    `lies inside "${scene.project.path}"`,
  );
  expect(await projectAt(scene, join(root, 'src'))).toBe(scene.project.path);
});

test('the worktrees of a bare repository are one project, also on a branch older than init', async () => {
  const source = new Scene(service);
  const { bench } = source;
  const top = tempFolder();
  bench.git(top, 'clone', '--bare', source.root, '.bare');
  write(top, { '.git': 'gitdir: ./.bare\n' });
  bench.git(top, 'remote', 'remove', 'origin');
  const [wired, older] = ['wired', 'older'].map((name) => join(top, name));
  for (const folder of [wired, older]) bench.git(top, 'worktree', 'add', folder);
  const projects = async () =>
    new Set([
      await projectAt(source, top),
      await projectAt(source, wired),
      await projectAt(source, older),
    ]);
  expect((await projects()).size).toBe(1);

  await bench.ok(wired, ['init', 'claude', '--project', source.project.path]);
  expect([...(await projects())]).toEqual([source.project.path]);
  await source.hold('src/held.ts');
  expect(await bench.commit(older, 'src/held.ts')).toMatchObject(stopped('src/held.ts'));
  expect((await source.cli('check older/src/held.ts --as bob', top)).code).toBe(1);
});

test('a checkout that another user owns is in the project of its remote', async () => {
  const scene = new Scene(service);
  // Git's own way to play another owner, for a user who cannot give a folder away.
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' };
  expect((await scene.shell('git status', env)).stderr).toContain('dubious ownership');
  expect((await scene.bench.json(scene.root, 'start', { env })).project.name).toBe(
    scene.project.path,
  );
});

test('a path may be spelled as Windows sees WSL', async () => {
  const scene = await Scene.wired(service, 'claude');
  for (const share of ['\\\\wsl$\\Ubuntu', '\\\\wsl.localhost\\Debian']) {
    const root = share + scene.root.replaceAll('/', '\\');
    const session = scene.session();
    expect(await session.context('start', { cwd: root })).toContain('- peer');
    expect(await editOf(session, `${root}\\src\\held.ts`)).toEqual(denied('src/held.ts'));
    expect(
      (await scene.cli(['check', `${root}\\src\\held.ts`, '--project', root], tempFolder())).code,
    ).toBe(1);
  }
});

test('a file on the disk with no extension conflicts with no glob that cannot match it', async () => {
  const files = ['bin/setup', 'gradlew', '.ruby-version', 'src/.gitkeep', 'Acme.Web'];
  const scene = new Scene(service, Object.fromEntries(files.map((name) => [name, ''])));
  mkdirSync(join(scene.root, 'scripts'));
  await projectAt(scene, scene.root);
  await scene.bench.ok(scene.root, ['reserve', ...files, '--as', 'bob']);
  await scene.hold('**/*.py');
  await scene.bench.ok(scene.root, ['check', ...files, '--as', 'bob']);
  for (const path of ['scripts', 'unborn'])
    expect((await scene.cli(`check ${path} --as bob`)).code).toBe(1);
  expect((await scene.cli('check gradlew --as peer')).code).toBe(1);
});
