import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Scene } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();

/** Each check's status and detail. */
async function doctor({ bench, root }, { cwd = root, flags = [], env } = {}) {
  const { code, stdout } = await bench.cli(cwd, ['doctor', '--json', ...flags], { env });
  const rows = JSON.parse(stdout).findings.map(({ check, status, detail }) => [
    check,
    `${status}: ${detail}`,
  ]);
  return { code, ...Object.fromEntries(rows) };
}

const OK = expect.stringMatching(/^ok/);
const problem = (words) => expect.stringMatching(new RegExp(`^problem: .*${words}`));

test('it says what is wired up and what is not', async () => {
  const scene = await Scene.wired(service, 'claude codex');
  expect(await doctor(scene)).toMatchObject({ code: 0, guard: OK, codex: OK });
  rmSync(join(scene.root, '.codex/hooks.json'));
  rmSync(join(scene.root, '.git/hooks/pre-commit'));
  const env = { AGENT_MAIL_URL: `http://127.0.0.1:${await freePort()}` };
  expect(await doctor(scene, { env })).toMatchObject({
    code: 3,
    service: problem('agent-mail serve'),
    guard: problem('init'),
    claude: OK,
    codex: problem('.codex/hooks.json'),
    gemini: expect.stringMatching(/^off/),
  });
});

test('it tries what a client would load in the current folder, and starts no agent', async () => {
  const scene = await Scene.wired(service, 'claude gemini');
  const cwd = join(scene.root, 'src');
  expect(await doctor(scene, { cwd })).toMatchObject({
    code: 1,
    claude: OK,
    gemini: problem('init --user gemini'),
  });
  rmSync(join(scene.root, '.claude/settings.local.json'));
  await scene.bench.ok(cwd, 'init --user gemini');
  expect(await doctor(scene, { cwd })).toMatchObject({
    claude: problem('loads no hooks'),
    gemini: OK,
  });
  expect((await scene.project.get('agents')).agents).toHaveLength(1);
});

test('it finds a hook, a server and a guard that are written but do not run', async () => {
  const scene = await Scene.wired(service, 'claude opencode');
  const env = { PATH: scene.bench.pathWithoutAgentMail };
  expect(await doctor(scene, { env })).toMatchObject({
    command: problem('not on PATH'),
    guard: problem('would stop no commit'),
    claude: problem('offers no tools'),
    opencode: problem('does not answer'),
  });
});

test('it reports on the project that it names', async () => {
  const scene = await Scene.wired(service, 'claude');
  const elsewhere = new Scene(service, undefined, scene.bench);
  expect(await doctor(elsewhere)).toMatchObject({ code: 1, hooks: problem('init') });
  for (const cwd of [elsewhere.root, tempFolder()]) {
    const found = await doctor(scene, { cwd, flags: ['--project', scene.root] });
    expect(found).toMatchObject({
      code: 0,
      project: expect.stringContaining(scene.project.path),
      claude: OK,
    });
  }
  expect((await doctor(scene, { flags: ['--project', 'other'] })).claude).toEqual(
    problem('not in this project'),
  );
});

test("it reads from a client's own settings that it would skip the hooks", async () => {
  const scene = await Scene.wired(service, 'claude codex gemini copilot');
  const { bench, root } = scene;
  const trusting = `[projects.${JSON.stringify(root)}]\ntrust_level = "trusted"\n`;
  write(bench.home, {
    '.claude/settings.json': '{"disableAllHooks": true}',
    '.codex/config.toml': trusting,
    '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'DO_NOT_TRUST' }),
    '.copilot/config.json': '// Managed\n{}',
  });
  expect(await doctor(scene)).toMatchObject({
    claude: problem('disableAllHooks'),
    codex: problem('/hooks'),
    gemini: problem('distrusts'),
    copilot: problem('does not trust'),
  });
  write(bench.home, {
    '.codex/config.toml': `${trusting}[hooks.state."${root}/.codex/hooks.json:pre_tool_use:0:0"]\n`,
    '.copilot/config.json': JSON.stringify({ trustedFolders: [root] }),
  });
  expect(await doctor(scene)).toMatchObject({ codex: OK, copilot: OK });
});

test('it tells a worktree from before init to merge the wiring in', async () => {
  const scene = new Scene(service);
  const cwd = tempFolder();
  scene.git('worktree', 'add', '-b', 'older', cwd);
  await scene.wire('claude codex');
  expect(await doctor(scene, { cwd })).toMatchObject({ code: 1, branch: problem('merge that in') });
  scene.bench.git(cwd, 'merge', 'main');
  expect(await doctor(scene, { cwd })).toMatchObject({ code: 0, codex: OK });
});
