import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { tempFolder } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { Scene, stopped } from './scene.js';
import { read, snapshot, write } from './workbench.js';

const service = sharedService();

/** A repository with these files, of which scripts are executable, and the system's programs on PATH. */
function sceneWith(files) {
  const scene = new Scene(service);
  scene.bench.env.PATH += ':/usr/bin:/bin';
  write(scene.root, files);
  for (const [name, text] of Object.entries(files))
    if (text.startsWith('#!')) chmodSync(join(scene.root, name), 0o755);
  scene.commitAll();
  return scene;
}

const commit = ({ bench, root }, file, env) => bench.commit(root, `src/${file}.ts`, env);

/** The guard stops what it should, and the user's own check, which exits with VERDICT, has its say. */
async function expectBothRun(scene) {
  const { code, stdout, stderr } = await commit(scene, 'held');
  expect({ code, stderr: stdout + stderr }).toEqual(stopped('src/held.ts'));
  expect((await commit(scene, 'free', { VERDICT: '1' })).code).toBe(1);
  expect((await commit(scene, 'free')).code).toBe(0);
}

/** After `init`, both run. A second changes nothing, and `--remove` leaves no trace. */
async function expectChained(scene, meanwhile = async () => {}) {
  const { bench, root } = scene;
  const withoutSources = () =>
    Object.entries(snapshot(root)).filter(([name]) => !name.startsWith('src/'));
  const before = withoutSources();
  await scene.wire();
  await scene.hold('src/held.ts');
  expect(await bench.ok(root, 'init')).toBe('Nothing to change.\n');
  await expectBothRun(scene);
  await meanwhile();
  expect((await scene.cli('doctor')).stdout).toMatch(/guard +ok/);
  await bench.ok(root, 'init --remove');
  expect(withoutSources()).toEqual(before);
}

const CHECK = 'exit ${VERDICT:-0}';
const SH_HOOK = `#!/bin/sh\nset -eu\n[ -z "\${said:-}" ]\n${CHECK}\n`;
const NODE_HOOK = '#!/usr/bin/env node\nprocess.exit(Number(process.env.VERDICT ?? 0));\n';
const BY_NAME = `#!/bin/sh\ncase $(basename "$0") in pre-commit) ${CHECK};; esac\n`;

describe('an existing hook', () => {
  it.each([
    ['in sh', { '.git/hooks/pre-commit': SH_HOOK }],
    [
      'in Node, in a package of modules',
      { '.git/hooks/pre-commit': NODE_HOOK, 'package.json': '{"type":"module"}' },
    ],
    [
      'that runs itself in another language',
      {
        '.git/hooks/pre-commit': `#!/bin/sh\n':' //; exec node "$0"\n${NODE_HOOK.split('\n')[1]}\n`,
      },
    ],
    [
      'beside a commit-msg',
      { '.git/hooks/pre-commit': NODE_HOOK, '.git/hooks/commit-msg': '#!/bin/sh\ntest -f "$1"\n' },
    ],
  ])('%s runs as before', (_title, files) => expectChained(sceneWith(files)));

  it('in core.hooksPath runs as before', async () => {
    const scene = sceneWith({ 'my hooks/pre-commit': SH_HOOK });
    scene.git('config', 'core.hooksPath', 'my hooks');
    await expectChained(scene);
  });

  it.each([
    ['tools/dispatch', '../../tools/dispatch', 'pre-commit'],
    ['.git/hooks/pre-commit', 'pre-commit', 'pre-push'],
  ])('that goes by the name it is called under is not touched: %s', async (file, target, link) => {
    const scene = sceneWith({ [file]: BY_NAME });
    symlinkSync(target, join(scene.root, '.git/hooks', link));
    await expectChained(scene, () => expect(read(scene.root, file)).toBe(BY_NAME));
  });

  it('that was switched off stays off', async () => {
    const scene = sceneWith({});
    write(scene.root, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    await scene.wire();
    await scene.hold('src/held.ts');
    expect([(await commit(scene, 'free')).code, (await commit(scene, 'held')).code]).toEqual([
      0, 1,
    ]);
  });

  it('that leaves no room makes init and doctor say so', async () => {
    const scene = sceneWith({
      '.git/hooks/pre-commit': NODE_HOOK,
      '.git/hooks/commit-msg': NODE_HOOK,
    });
    expect(await scene.cli('init claude')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('have no guard'),
    });
    expect((await scene.cli('doctor')).stdout).toMatch(/guard +problem/);
    expect(read(scene.root, '.git/hooks/commit-msg')).toBe(NODE_HOOK);
  });
});

describe('husky', () => {
  const [nine, eight] = ['husky/bin.js', 'husky8/lib/bin.js'].map(
    (file) => `node '${resolve('node_modules', file)}'`,
  );

  it.each([
    ['9', nine, '.husky', CHECK],
    ['9 in a subfolder', `${nine} web/.husky`, 'web/.husky', CHECK],
    ['9 in a folder of another name', `${nine} checks`, 'checks', CHECK],
    [
      '8',
      `${eight} install`,
      '.husky',
      `#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\n${CHECK}\n`,
    ],
  ])('%s keeps the guard when it is installed again', async (_title, install, folder, script) => {
    const scene = sceneWith({ [`${folder}/pre-commit`]: script });
    await scene.shell(install);
    await expectChained(scene, () => scene.shell(install).then(() => expectBothRun(scene)));
  });

  it('keeps it when first installed after init, and doctor says that a new worktree has none', async () => {
    const scene = sceneWith({ '.husky/pre-commit': CHECK });
    await scene.wire();
    await scene.hold('src/held.ts');
    expect(await commit(scene, 'held')).toMatchObject(stopped('src/held.ts'));
    await scene.shell(nine);
    await expectBothRun(scene);
    const worktree = join(tempFolder(), 'new');
    scene.git('worktree', 'add', worktree);
    expect((await scene.cli('doctor', worktree)).stdout).toMatch(
      /guard +problem .*Husky is not installed/,
    );
  });
});

/** What holds for each program that writes git's hooks from a file of its own. */
function itKeepsTheGuard(program, configurations) {
  const sceneFor = (files) => {
    const scene = sceneWith(files);
    symlinkSync(program(), join(scene.bench.bin, configurations.name));
    return scene;
  };
  const install = async (scene) =>
    expect(await scene.shell(`${configurations.name} install`)).toMatchObject({ code: 0 });

  it.each(configurations.files)(
    'keeps the guard when it is installed again, with %s (%#)',
    async (name, text) => {
      const scene = sceneFor({ [name]: text });
      await install(scene);
      await expectChained(scene, () => install(scene).then(() => expectBothRun(scene)));
    },
  );

  it('keeps it when first installed after init, and stops a commit that only deletes', async () => {
    const scene = sceneFor(Object.fromEntries(configurations.files.slice(0, 1)));
    await scene.wire();
    await scene.hold('src/held.ts');
    expect(await commit(scene, 'held')).toMatchObject(stopped('src/held.ts'));
    await install(scene);
    await expectBothRun(scene);
    await scene.bench.ok(scene.root, 'init');
    expect(
      ['old', 'legacy'].filter((end) =>
        existsSync(join(scene.root, `.git/hooks/pre-commit.${end}`)),
      ),
    ).toEqual([]);
    rmSync(join(scene.root, 'src/held.ts'));
    const { code, stderr } = await scene.shell('git commit -am Delete');
    expect({ code, stderr }).toEqual(stopped('src/held.ts'));
  });
  return sceneFor;
}

describe('lefthook', () => {
  const YAML = `# Checks\npre-commit:\n  commands:\n    # Ours\n    one:\n      run: test -z "$VERDICT"\n`;
  const command = { run: 'test -z "$VERDICT"' };
  const sceneFor = itKeepsTheGuard(
    () => createRequire(import.meta.url)('lefthook/get-exe.js').getExePath(),
    {
      name: 'lefthook',
      files: [
        ['lefthook.yml', YAML],
        ['.lefthook.yaml', 'pre-commit:\r\n    jobs:\r\n    -   run: test -z "$VERDICT"'],
        ['lefthook.yml', `pre-commit: {commands: {one: ${JSON.stringify(command)}}}\n`],
        ['lefthook.json', JSON.stringify({ 'pre-commit': { commands: { one: command } } })],
        ['lefthook.toml', `[pre-commit.commands.one]\nrun = 'test -z "$VERDICT"'\n`],
      ],
    },
  );

  it('keeps it through a change of its file, which --remove leaves in place', async () => {
    const scene = sceneFor({ 'lefthook.yml': YAML });
    await scene.shell('lefthook install');
    await scene.wire();
    await scene.hold('src/held.ts');
    const added = '    two:\n      run: "true"\n';
    write(scene.root, { 'lefthook.yml': read(scene.root, 'lefthook.yml') + added });
    expect((await scene.shell('git commit -am More')).code).toBe(0);
    await expectBothRun(scene);
    await scene.bench.ok(scene.root, 'init --remove');
    expect(read(scene.root, 'lefthook.yml')).toBe(YAML + added);
  });
});

describeWith(['pre-commit'], 'pre-commit', () => {
  const REPOS = `repos:\n-   repo: local\n    hooks:\n    -   {id: own, name: own, language: system, stages: [commit], entry: sh -c 'test -z "$VERDICT"'}\n`;
  itKeepsTheGuard(() => findProgram('pre-commit'), {
    name: 'pre-commit',
    files: [
      ['.pre-commit-config.yaml', REPOS],
      ['.pre-commit-config.yaml', `default_stages: [push] # Slow\n${REPOS}`],
    ],
  });
});
