import {
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../src/protocol/limits.js';
import { write } from '../cli/workbench.js';
import { eventually, range, tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Checkout, FILE, overheard, TEXT, twoCheckouts } from './checkouts.js';

const service = sharedService();

async function inConflict(options) {
  const world = await twoCheckouts(service, options);
  await world.left.setLine(5, 'left').commit().changes();
  world.right.setLine(1, 'first\nsecond').setLine(6, 'right');
  return world;
}

const branchesOf = ({ changes }) => changes.map(({ branch }) => branch).sort();

describe('agent-mail changes', () => {
  it("names a conflict by this checkout's lines, and exits 1", async () => {
    const { left, right } = await inConflict();
    const conflict = { kind: 'conflict', path: FILE, agent_name: null };
    expect(await right.changes()).toMatchObject({
      code: 1,
      collisions: [{ ...conflict, branch: 'left', lines: [[6, 6]] }],
    });
    expect((await left.changes()).collisions).toEqual([
      { ...conflict, branch: 'right', lines: [[5, 5]] },
    ]);
    expect((await right.bench.cli(right.root, 'changes')).stdout).toMatch(
      /conflict .* left +src\/订单.ts line 6\n/,
    );
    expect(await right.changes(['lock.json'])).toMatchObject({
      code: 0,
      changes: [],
      collisions: [],
    });
  });

  it('gives no all-clear for the checkout when it is asked about one path', async () => {
    const { scene, right } = await inConflict();
    write(right.root, { 'docs/new.md': 'New' });
    const { stdout } = await scene.bench.cli(right.root, 'changes docs/');
    expect([stdout.includes('docs/new.md'), stdout.includes('Git will merge')]).toEqual([
      true,
      false,
    ]);
  });

  it('shows the conflicts of others to a checkout that has none', async () => {
    const { scene, right } = await inConflict();
    await right.changes();
    expect(await scene.cli('changes')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /Git will merge[^\n]*\s+Conflicts between others:\n {2}left and right: src\/订单.ts\n$/,
      ),
    });
  });

  it.each([
    ['merge', ['merge', '--no-ff', '--no-verify', '-m', 'Merge', 'left']],
    ['squash', ['merge', '--squash', 'left']],
    ['rebase', ['cherry-pick', '--no-commit', 'left']],
  ])('clears work that lands by %s, and finds the other branch stale', async (_, landing) => {
    const { scene, right } = await inConflict();
    scene.git(...landing);
    scene.commitAll();
    const answer = await right.changes();
    expect(branchesOf(answer)).toEqual(['right']);
    expect(answer).toMatchObject({
      code: 0,
      collisions: [{ kind: 'stale', branch: 'main', lines: [[6, 6]] }],
    });
  });

  it.each([
    ['all of it has landed', [], []],
    ['it has gone on since', [20], ['stale']],
  ])(
    'judges a squashed branch whose lines the target changed later, if %s',
    async (_, more, kinds) => {
      const { scene, left } = await twoCheckouts(service);
      scene.git('merge', '--squash', left.setLine(5, 'left').commit().branch);
      scene.git('commit', '-m', 'Squash');
      write(scene.root, { [FILE]: TEXT.replace('original5', 'later') });
      range(60).forEach(() => scene.commitAll());
      for (const line of more) left.setLine(line, 'more');
      expect((await left.changes()).collisions.map(({ kind }) => kind)).toEqual(kinds);
    },
  );

  it('shows a clone that has not fetched that it is stale, once another has seen it', async () => {
    const { scene, project, left } = await twoCheckouts(service);
    const root = tempFolder();
    scene.git('clone', scene.root, root);
    const edit = (text) => write(root, { [FILE]: TEXT.replace('original5', text) });
    const collisions = async () => {
      const { stdout } = await scene.cli(
        ['changes', '--json', '--project', project.path, '--as', 'peer'],
        root,
      );
      return JSON.parse(stdout).collisions;
    };
    scene.git('merge', left.setLine(5, 'landed').commit().branch);
    edit('behind');
    expect(await collisions()).toEqual([]);
    expect(await left.changes()).toMatchObject({ code: 0, collisions: [] });

    const stale = [{ kind: 'stale', path: FILE, branch: 'origin/main', lines: [[5, 5]] }];
    expect(await collisions()).toMatchObject(stale);
    edit('further');
    expect(await collisions()).toMatchObject(stale);
    await left.changes();
    scene.bench.git(root, 'fetch');
    expect(await collisions()).toMatchObject(stale);
    await eventually(async () => (await project.subjects('peer')).length > 0);
    expect(await project.subjects('peer')).toHaveLength(1);
  });

  it('takes the same new link for no conflict, and a large new file for unknown', async () => {
    const { left, right } = await twoCheckouts(service);
    for (const { root } of [left, right]) {
      symlinkSync('../modules', join(root, 'node_modules'));
      write(root, { 'large.bin': 'x'.repeat(2 ** 21) });
    }
    await left.changes();
    expect((await right.changes()).collisions).toMatchObject([
      { kind: 'unknown', path: 'large.bin' },
    ]);
  });

  it("does not collide with its own branch's report from a removed worktree", async () => {
    const { scene, left, right } = await inConflict();
    scene.git('worktree', 'remove', left.root);
    right.git('switch', '--discard-changes', 'left');
    right.setLine(5, 'amended').git('commit', '--all', '--amend', '--no-edit');
    expect(await right.changes()).toMatchObject({ code: 0, changes: [{ checkout: right.root }] });
  });

  it('follows a file that was moved without git', async () => {
    const { right } = await inConflict();
    right.git('restore', '.');
    right.setLine(20, 'far away');
    renameSync(join(right.root, FILE), join(right.root, 'moved.ts'));
    expect((await right.changes()).collisions).toEqual([]);
    right.setLine(5, 'right', 'moved.ts');
    expect((await right.changes()).collisions).toMatchObject([
      { kind: 'conflict', path: 'moved.ts' },
    ]);
  });

  it('keeps the last report during a merge', async () => {
    const { right, project } = await inConflict();
    await right.commit().changes();
    const before = await project.get('changes/reports');
    expect(() => right.git('merge', 'left')).toThrow();
    expect((await right.changes()).stderr).toContain('The last report stands');
    expect(await project.get('changes/reports')).toEqual(before);
  });

  it('does not take a file that git is checking out for deleted', async () => {
    const { scene, right, project } = await twoCheckouts(service);
    write(scene.root, { [FILE]: `first\n${TEXT}` });
    scene.commitAll();
    const gate = join(tempFolder(), 'gate');
    write(scene.root, { '.git/info/attributes': '*.ts filter=slow\n' });
    const smudge = `filter.slow.smudge=until [ -e ${gate} ]; do sleep 0.1; done; cat`;
    const line = `git -c '${smudge}' checkout -q -B right ${scene.git('rev-parse', 'HEAD')}`;
    const checkout = scene.bench.shell(right.root, line);
    await eventually(() => !existsSync(join(right.root, FILE)));
    const during = await right.changes().finally(() => writeFileSync(gate, ''));
    expect(await checkout).toMatchObject({ code: 0 });
    expect(during).toMatchObject({ collisions: [], stderr: expect.stringContaining('stands') });
    expect((await project.get('changes')).changes).toEqual([]);
  });

  it('reports in spite of a lock that a crashed git left', async () => {
    const { right } = await inConflict();
    const lock = right.git('rev-parse', '--path-format=absolute', '--git-path', 'index.lock');
    writeFileSync(lock, '');
    utimesSync(lock, 0, 0);
    expect((await right.changes()).collisions).toMatchObject([{ kind: 'conflict' }]);
  });

  it('says unknown in a shallow clone, and fetches nothing', async () => {
    const { scene, right, project } = await inConflict();
    right.commit();
    const root = tempFolder();
    scene.git(
      'clone',
      '--depth=1',
      '--no-single-branch',
      '--branch=right',
      `file://${scene.root}`,
      root,
    );
    const { stdout, stderr } = await scene.cli(
      ['changes', '--json', '--project', project.path],
      root,
    );
    expect(JSON.parse(stdout).collisions).toMatchObject([{ kind: 'unknown', branch: 'left' }]);
    expect(stderr).toContain('shallow clone');
    expect(scene.bench.git(root, 'rev-list', '--count', 'HEAD')).toBe('1\n');
  });

  it.each(['branch', 'root'])('drops an abandoned report by its %s', async (which) => {
    const { left, right } = await inConflict();
    await right.changes();
    const named = left[which];
    expect(await right.changes(['--drop', named])).toMatchObject({ code: 0, dropped: true });
    expect(await right.changes()).toMatchObject({ code: 0, collisions: [] });
    expect(await right.changes(['--drop', named])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has no report'),
    });
  });

  it('forgets a deleted worktree, unless its branch has unmerged commits', async () => {
    const { scene, left, right } = await inConflict();
    const third = new Checkout(scene, 'third');
    await third.setLine(20, 'third').changes();
    for (const { root } of [left, third]) rmSync(root, { recursive: true });
    expect(branchesOf(await right.changes())).toEqual(['left', 'right']);
  });

  it("leaves git's index alone, works while it is locked, and ignores the user's diff settings", async () => {
    const { right } = await inConflict();
    const index = right.git('rev-parse', '--path-format=absolute', '--git-path', 'index');
    for (const setting of [
      'diff.context=9',
      'diff.interHunkContext=9',
      'color.ui=always',
      'diff.external=false',
    ])
      right.git('config', ...setting.split('='));
    utimesSync(join(right.root, 'lock.json'), 1, 1);
    const before = readFileSync(index);
    const expected = { code: 1, collisions: [{ lines: [[6, 6]] }] };
    expect(await right.changes()).toMatchObject(expected);
    write('/', { [`${index}.lock`]: '' });
    expect(await right.changes()).toMatchObject(expected);
    expect(readFileSync(index)).toEqual(before);
  });

  it('falls back to paths where a report would be too large', async () => {
    const { scene, left, right } = await twoCheckouts(service);
    const lines = range(20_000).map((at) => `line ${at}`);
    write(scene.root, { 'big.txt': lines.join('\n') });
    scene.commitAll();
    for (const checkout of [left, right]) checkout.git('merge', 'main');
    write(left.root, {
      'big.txt': lines.map((line, at) => (at % 2 ? line : `new ${at}`)).join('\n'),
    });
    await left.setLine(5, 'left').changes();
    const { collisions } = await right.setLine(5, 'right').setLine(2, 'right', 'big.txt').changes();
    expect(collisions).toMatchObject([
      { kind: 'conflict', path: FILE },
      { kind: 'unknown', path: 'big.txt' },
    ]);

    write(right.root, Object.fromEntries(range(LIMITS.reportFiles).map((at) => [`out/${at}`, ''])));
    const { changes, collisions: still } = await right.changes();
    expect(changes[0]).toMatchObject({ path_count: LIMITS.reportFiles, truncated: true });
    expect(still).toEqual(collisions);
  });

  it('sends no line of code to the service, old or new', async () => {
    const { bench, traffic } = await overheard(service);
    const { left, right } = await twoCheckouts(service, { bench });
    left
      .setLine(5, 'secret one')
      .commit()
      .setLine(5, 'secret two')
      .commit()
      .setLine(9, 'secret three');
    write(left.root, { 'new.ts': 'secret file', 'new.bin': '\0secret bytes' });
    rmSync(join(left.root, 'lock.json'));
    await left.changes();
    expect((await right.setLine(5, 'secret four').changes()).code).toBe(1);

    const bodies = traffic()
      .match(/\{"[^\r\n]*"files":[^\r\n]*\}/g)
      .map((body) => JSON.parse(body));
    const textsIn = (value) =>
      typeof value === 'string' ? [value] : Object.values(value).flatMap(textsIn);
    const readable = textsIn(bodies.map(({ files }) => files)).filter(
      (text) => !/^[0-9a-f]{12}$/.test(text),
    );
    expect(new Set(readable)).toEqual(
      new Set([FILE, 'lock.json', 'new.ts', 'new.bin', 'edited', 'added', 'deleted']),
    );
    expect(traffic()).not.toMatch(/secret|original/);
  });
});

describe('.agent-mail.json', () => {
  it.each([[['*.ts']], ['src/, docs/'], [['.\\src\\订单.ts']]])(
    'ignores %j',
    async (ignore_changes) => {
      const { right } = await inConflict({ settings: { ignore_changes } });
      expect(await right.setLine(1, 'right', 'lock.json').changes()).toMatchObject({
        code: 0,
        changes: [{ paths: ['lock.json'] }],
      });
    },
  );

  it('turns reports off, unless a variable turns them on', async () => {
    const { right } = await inConflict({ settings: { report_changes: false } });
    expect(await right.changes()).toMatchObject({
      changes: [],
      stderr: expect.stringContaining('is off'),
    });
    expect(branchesOf(await right.changes([], { AGENT_MAIL_REPORT_CHANGES: 'on' }))).toEqual([
      'left',
      'right',
    ]);
  });

  it('names the target branch, and says so if that is not here', async () => {
    const { scene, right } = await twoCheckouts(service, {
      settings: { target_branch: 'develop' },
    });
    expect(await right.changes()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"develop" is not in this clone'),
    });
    scene.git('branch', 'develop', right.setLine(5, 'right').commit().branch);
    expect(await right.changes()).toMatchObject({ code: 0, changes: [] });
  });

  it('is told of a wrong value or a misspelt name, and still reports', async () => {
    const { right } = await inConflict({
      settings: { report_changes: 'maybe', target_brnach: 'x' },
    });
    const { code, stderr } = await right.changes();
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /report_changes in .* must be true or false[^]*did you mean target_branch/,
    );
  });
});
