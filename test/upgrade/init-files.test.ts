import { TOOLS } from '../cli/coding-tools.js';
import { filesOfRelease, writeReleasedFiles } from '../cli/released-files.js';
import { ALL_CLIENTS, heldBy, Scene, stopped } from '../cli/scene.js';
import { read, snapshot } from '../cli/workbench.js';
import { sharedService } from '../support/service.js';

const service = sharedService();

async function asReleased(format) {
  const scene = new Scene(service).withProcesses();
  writeReleasedFiles(format, scene.root, scene.project.path);
  scene.commitAll();
  await scene.hold('src/held.ts');
  return scene;
}

async function expectProtected(scene, clients, stderr = '') {
  for (const client of clients) {
    const session = await scene.started(client);
    expect(await session.edit('src/held.ts')).toEqual(
      TOOLS[client].denial(heldBy('peer', 'src/held.ts')),
    );
  }
  expect(await scene.bench.commit(scene.root, 'src/held.ts')).toMatchObject(stopped('src/held.ts'));
  expect(await scene.bench.commit(scene.root, 'src/free.ts')).toMatchObject({ code: 0, stderr });
}

/** A newer tool is added at the end of those that are allowed. */
const settingsIn = ({ root }, name) =>
  JSON.parse(read(root, name), (key, value) => (key === 'allow' ? value.sort() : value));

async function expectAsToday(scene, clients) {
  const fresh = await Scene.wired(service, clients);
  for (const name of Object.keys(snapshot(fresh.root)).filter((each) => /\/.*\.json$/.test(each)))
    expect(settingsIn(scene, name)).toEqual(settingsIn(fresh, name));
  expect((await scene.cli('doctor')).code).toBe(0);
}

describe('the files that 1.1.0 wrote', () => {
  it('keep working', async () => {
    const scene = await asReleased(2);
    await expectProtected(scene, Object.keys(TOOLS));
    // Cursor adds its event to the end of the line, so that release's line never got one there.
    expect((await scene.cli('doctor')).stdout.match(/^\w+(?= +problem)/gm)).toEqual(['cursor']);
  });

  it('wake an idle session', async () => {
    const scene = await asReleased(2);
    const session = await scene.started();
    await scene.project.send('peer', session.name, { importance: 'high' });
    expect(await session.awaitWake().exited).toBe(2);
  });

  it('become what init would write today', async () => {
    const scene = await asReleased(2);
    await scene.wire('--json');
    await expectAsToday(scene, ALL_CLIENTS);
  });

  it('are taken out by --remove', async () => {
    const scene = await asReleased(2);
    await scene.bench.ok(scene.root, 'init --remove');
    expect(Object.keys(snapshot(scene.root)).filter((name) => !/^src|sample$/.test(name))).toEqual(
      [],
    );
  });
});

test('the files that 1.0.0 wrote still protect, and init brings them up to date with the hook that it had renamed', async () => {
  const clients = ['claude', 'codex', 'gemini', 'cursor'];
  const scene = await asReleased(1);
  await expectProtected(scene, clients, 'checked\n');
  expect((await scene.cli('doctor')).stdout).toMatch(/claude +problem .*agent-mail init claude/);
  await scene.wire('--json');
  await expectProtected(scene, clients, 'checked\n');
  await expectAsToday(scene, `${clients.join(' ')} vscode`);
  const renamed = '.git/hooks/pre-commit.before-agent-mail';
  expect(read(scene.root, renamed)).toBe(filesOfRelease(1)[renamed]);
});
