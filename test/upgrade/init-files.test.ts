import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../cli/coding-tools.js';
import { FIRST_RELEASE_FILES, writeFirstReleaseFiles } from '../cli/first-release.js';
import { heldBy, Scene, stopped } from '../cli/scene.js';
import { read, snapshot, write } from '../cli/workbench.js';
import { startService } from '../support/service.js';

let service;
beforeAll(async () => (service = await startService()));

const CLIENTS = ['claude', 'codex', 'gemini', 'cursor'];
const OWN_HOOK = FIRST_RELEASE_FILES['.git/hooks/pre-commit.before-agent-mail'];

async function asFirstReleased() {
  const scene = new Scene(service);
  writeFirstReleaseFiles(scene.root, scene.project.path);
  scene.commitAll();
  await scene.hold('src/held.ts');
  return scene;
}

async function expectProtected(scene) {
  for (const client of CLIENTS) {
    const session = await scene.started(client);
    expect(await session.edit('src/held.ts')).toEqual(
      TOOLS[client].denial(heldBy('peer', 'src/held.ts')),
    );
  }
  expect(await scene.bench.commit(scene.root, 'src/held.ts')).toMatchObject(stopped('src/held.ts'));
  expect(await scene.bench.commit(scene.root, 'src/free.ts')).toMatchObject({
    code: 0,
    stderr: 'checked\n',
  });
}

test("the first release's files keep working, and doctor says what they lack", async () => {
  const scene = await asFirstReleased();
  await expectProtected(scene);
  expect((await scene.cli('doctor')).stdout).toMatch(
    /guard +problem .*renamed[^]*claude +ok .*shell commands are not checked/,
  );
});

test('init makes of them what it would write today, and gives a renamed hook its name back', async () => {
  const [scene, fresh] = [
    await asFirstReleased(),
    await Scene.wired(service, `${CLIENTS.join(' ')} vscode`),
  ];
  await scene.wire('--json');
  await expectProtected(scene);
  expect(read(scene.root, '.git/hooks/pre-commit')).toBe(OWN_HOOK);
  expect(existsSync(join(scene.root, '.git/hooks/pre-commit.before-agent-mail'))).toBe(false);
  for (const name of Object.keys(snapshot(fresh.root)).filter((each) => /\/.*\.json$/.test(each)))
    expect(JSON.parse(read(scene.root, name))).toEqual(JSON.parse(read(fresh.root, name)));
  expect((await scene.cli('doctor')).code).toBe(0);
});

test('--remove takes them out', async () => {
  const scene = await asFirstReleased();
  await scene.bench.ok(scene.root, 'init --remove');
  const left = Object.entries(snapshot(scene.root)).filter(([name]) => !/^src|sample$/.test(name));
  expect(left).toEqual([['.git/hooks/pre-commit', OWN_HOOK]]);
});

test('its launchers are replaced, and the path that one names still runs', async () => {
  const scene = await asFirstReleased();
  const main = join(process.cwd(), 'dist/src/cli/main.js');
  const withLauncher = (name, launcher) => ({
    [name]: FIRST_RELEASE_FILES[name].replaceAll('"agent-mail hook', `"${launcher} hook`),
  });
  write(scene.root, {
    ...withLauncher('.claude/settings.json', `node '${main}'`),
    ...withLauncher('.codex/hooks.json', 'npx --no-install agent-mail'),
  });
  expect(await scene.session().start()).toContain('has started');
  expect((await scene.cli('doctor')).stdout).toMatch(/codex +problem .*npx/);
  await scene.wire('--json');
  expect(JSON.stringify(snapshot(scene.root))).not.toMatch(/npx|main\.js/);
});
