import { appendFileSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { read, snapshot, write } from '../cli/workbench.js';
import { eventually } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { Checkout, FILE, TEXT, twoCheckouts } from './checkouts.js';

const service = sharedService();

const branchesOf = ({ changes }) => changes.map(({ branch }) => branch).sort();
const collisionsOf = ({ collisions }) => collisions.map(({ kind, branch }) => `${kind} ${branch}`);

/** As `twoCheckouts`, with the project's name committed, so that clones know it. */
const clonable = (settings = {}) => twoCheckouts(service, { settings });

describe('a branch that its checkout has left', () => {
  async function setAside() {
    const world = await clonable();
    await world.left.setLine(5, 'first').commit().setLine(20, 'never committed').changes();
    world.left.git('switch', '--discard-changes', '--create', 'next', 'main');
    return world;
  }

  it("counts with what is committed, also against its author's next one", async () => {
    const { left, right } = await setAside();
    expect(collisionsOf(await left.setLine(5, 'second').changes())).toEqual(['conflict left']);
    const answer = await right.setLine(20, 'right').changes();
    expect(answer.collisions).toEqual([]);
    expect(answer.changes.filter(({ set_aside }) => set_aside)).toMatchObject([{ branch: 'left' }]);
  });

  it.each([
    ['is deleted', ({ left }) => left.git('branch', '-D', 'left')],
    ['is dropped', ({ left }) => left.changes(['--drop', 'left'])],
    [
      'lands',
      ({ scene }) => {
        scene.git('merge', '--squash', 'left');
        scene.commitAll();
      },
    ],
  ])('counts until it %s', async (_, end) => {
    const world = await setAside();
    expect(branchesOf(await world.left.changes())).toEqual(['left']);
    await end(world);
    expect(branchesOf(await world.left.changes())).toEqual([]);
  });

  it('counts under its new name when it is renamed there', async () => {
    const { left, right } = await setAside();
    await left.changes();
    left.git('branch', '--move', 'left', 'renamed');
    await left.changes();
    expect(collisionsOf(await right.setLine(5, 'right').changes())).toEqual(['conflict renamed']);
  });

  it('counts as stale when all of it conflicts with the target', async () => {
    const { scene, left, right } = await setAside();
    await left.changes();
    scene.git('merge', right.setLine(5, 'right').commit().branch);
    for (const each of [right, left]) await each.changes();
    expect(await scene.project.get('changes')).toMatchObject({
      changes: [{ branch: 'left' }],
      collisions: [{ kind: 'stale', of: { branch: 'left' } }],
    });
  });

  it('follows what is pushed to it, and goes when it is deleted there', async () => {
    const { scene } = await clonable();
    const [author, helper] = ['work', 'help'].map((name) => Checkout.cloneOf(scene, name));
    await author.setLine(5, 'work').commit().changes();
    author.git('push', '--set-upstream', 'origin', 'work');
    author.git('switch', 'main');
    helper.setLine(1, 'help', 'lock.json').commit().git('push', '--force', 'origin', 'help:work');
    author.git('fetch');
    expect((await author.changes()).changes).toMatchObject([
      { branch: 'work', paths: ['lock.json'] },
    ]);
    scene.git('branch', '-D', 'work');
    author.git('fetch', '--prune');
    expect((await author.changes()).changes).toEqual([]);
  });

  it('conflicts with other work of the same name', async () => {
    const { scene, left } = await setAside();
    await left.changes();
    const other = Checkout.cloneOf(scene, 'left').setLine(5, 'other').commit();
    expect(collisionsOf(await other.changes())).toEqual(['conflict left']);
  });

  it('is the same work when it is taken up again, or renamed', async () => {
    const { left } = await setAside();
    await left.changes();
    left.git('switch', 'left');
    left.setLine(5, 'amended').git('commit', '--all', '--amend', '--no-edit');
    expect(await left.changes()).toMatchObject({ changes: [{ branch: 'left' }], collisions: [] });
    left.git('branch', '--move', 'renamed');
    expect(await left.setLine(5, 'again').changes()).toMatchObject({
      changes: [{ branch: 'renamed' }],
      collisions: [],
    });
  });
});

describe('a checkout does not conflict with itself', () => {
  const alone = { changes: [{ branch: 'work' }], collisions: [] };

  it('when its folder is renamed', async () => {
    const clone = Checkout.cloneOf((await clonable()).scene, 'work');
    await clone.setLine(5, 'monday').changes();
    renameSync(clone.root, (clone.root += '-moved'));
    expect(await clone.setLine(5, 'tuesday').changes()).toMatchObject(alone);
  });

  it('when it is cloned anew in its place, as in a rebuilt container', async () => {
    const { scene } = await clonable();
    const first = Checkout.cloneOf(scene, 'work');
    await first.setLine(5, 'monday').changes(['--as', 'peer']);
    rmSync(first.root, { recursive: true });
    const second = Checkout.cloneOf(scene, 'work', { root: first.root });
    expect(await second.setLine(5, 'tuesday').changes(['--as', 'peer'])).toMatchObject(alone);
  });

  it('when its last report had no id', async () => {
    const { scene, project } = await clonable();
    const clone = Checkout.cloneOf(scene, 'work');
    await project.post('changes/report', {
      host: hostname(),
      checkout: clone.root,
      branch: 'work',
      target: 'origin/main',
      base: clone.git('rev-parse', 'HEAD'),
      files: [{ path: FILE, kind: 'deleted' }],
    });
    expect(await clone.setLine(5, 'tuesday').changes()).toMatchObject(alone);
  });
});

describe('a branch that has commits of another', () => {
  it.each([
    ['before', '2001-01-01T00:00:00Z'],
    ['after', '2099-01-01T00:00:00Z'],
  ])(
    "is not stale in the target's own lines once that has landed, if it was made %s those",
    async (_, date) => {
      const { scene, left, right } = await clonable();
      const setOnMain = (text) => {
        write(scene.root, { 'lock.json': TEXT.replace('original9 ', `${text} `) });
        scene.commitAll();
      };
      left.setLine(5, 'left');
      await left.bench.shell(left.root, 'git commit -qam Left', {
        env: { GIT_COMMITTER_DATE: date },
      });
      setOnMain('first');
      right.git('merge', 'main');
      right.git('merge', '--no-edit', 'left');
      right.setLine(20, 'right').commit();
      scene.git('merge', '--no-edit', 'left');
      setOnMain('second');
      write(scene.root, { [FILE]: read(scene.root, FILE).replace('left', 'later') });
      scene.commitAll();
      expect(right.git('merge-base', '--all', 'HEAD', 'main').split('\n')).toHaveLength(2);
      expect(() => right.git('merge-tree', '--write-tree', 'HEAD', 'main')).not.toThrow();
      const answer = await right.changes();
      expect([collisionsOf(answer), answer.changes.map(({ paths }) => paths)]).toEqual([
        [],
        [[FILE]],
      ]);
    },
  );

  const BOTH = ['left', 'main'];
  it.each([
    ['in the other order', BOTH.toReversed(), 4],
    ['for the target alone', ['main'], 2],
    ['for that one alone', ['left'], 2],
    ['in the same way', BOTH, 0],
  ])(
    "is stale as git has it, if it resolved that one's conflict with the target %s",
    async (_, resolution, inConflict) => {
      const { scene, left, right } = await clonable();
      const textOf = (sides) => ({
        [FILE]: TEXT + sides.map((side) => `${side}1\n${side}2\n`).join(''),
      });
      const resolve = (checkout, branch, sides) => {
        expect(() => checkout.git('merge', branch)).toThrow();
        write(checkout.root, textOf(sides));
        checkout.commit();
      };
      write(left.root, textOf(['left']));
      left.commit();
      write(scene.root, textOf(['main']));
      scene.commitAll();
      right.git('merge', 'main');
      resolve(right, 'left', resolution);
      right.setLine(5, 'right').commit();
      resolve(left, 'main', BOTH);
      scene.git('merge', 'left');
      const { code } = await right.bench.shell(right.root, 'git merge-tree --write-tree HEAD main');
      expect(code).toBe(Math.sign(inConflict));
      const last = TEXT.split('\n').length - 1;
      const stale = { kind: 'stale', path: FILE, lines: [[last + 1, last + inConflict]] };
      expect((await right.changes()).collisions).toMatchObject(inConflict ? [stale] : []);
    },
  );

  it('does not conflict with what that has made of them since, if it is only a copy', async () => {
    const { scene, left } = await clonable();
    const author = await left.setLine(5, 'first').commit();
    const reviewer = Checkout.cloneOf(scene, 'review', { from: 'origin/left' });
    await reviewer.changes();
    author.setLine(5, 'better').git('commit', '--all', '--amend', '--no-edit');
    for (const each of [author, reviewer]) expect((await each.changes()).collisions).toEqual([]);
  });

  it('is compared from there, also in a file that those added', async () => {
    const { left, right } = await clonable();
    write(left.root, { 'new.ts': TEXT });
    right.git('merge', left.commit().branch);
    left.setLine(2, 'left', 'new.ts');
    expect(collisionsOf(await right.setLine(20, 'right', 'new.ts').changes())).toEqual([
      'unknown left',
    ]);
    left.commit();
    expect((await right.changes()).collisions).toEqual([]);
    expect((await right.setLine(2, 'right', 'new.ts').changes()).collisions).toMatchObject([
      { kind: 'conflict', lines: [[2, 2]] },
    ]);
  });
});

it('a file that git merges as a union has no conflict', async () => {
  const { scene, left, right } = await clonable();
  write(scene.root, { '.git/info/attributes': 'lock.json merge=union\n' });
  for (const each of [left, right])
    each.setLine(5, each.branch).setLine(5, each.branch, 'lock.json');
  expect((await right.changes()).collisions.map(({ path }) => path)).toEqual([FILE]);
});

it("a person's worktree of a watched clone counts, and is called a person's", async () => {
  const { left, right } = await twoCheckouts(service, { clients: 'claude' });
  right.setLine(5, 'by hand');
  const session = await left.setLine(5, 'left').session();
  const news = await eventually(() => session.afterTool());
  expect(news).toContain('conflict with those of a person (branch right)');
  expect(news).not.toContain('is over');
  await session.fire('end');
});

describe("a branch's target", () => {
  it.each(['develop', 'release/2.4', 'team-payments'])(
    'is %s, if it was cut from that',
    async (target) => {
      const { scene, left } = await clonable();
      write(left.root, { 'new.ts': TEXT });
      scene.git('branch', target, left.commit().branch);
      const [one, two] = ['one', 'two'].map((name) =>
        Checkout.cloneOf(scene, name, { from: `origin/${target}` }),
      );
      await one.setLine(2, 'one', 'new.ts').commit().changes();
      const reported = { target: `origin/${target}`, paths: ['new.ts'] };
      expect(await two.setLine(20, 'two', 'new.ts').changes()).toMatchObject({
        changes: [reported, reported],
        collisions: [],
      });
      expect(collisionsOf(await two.setLine(2, 'two', 'new.ts').changes())).toEqual([
        'conflict one',
      ]);
      expect((await two.bench.cli(two.root, 'doctor')).stdout).toMatch(
        new RegExp(`target .*origin/${target}`),
      );
    },
  );

  it('is what the clone was on, for a worktree that was added with no start', async () => {
    const { scene, left } = await clonable();
    scene.git('branch', 'qa', left.setLine(5, 'qa').commit().branch);
    const clone = Checkout.cloneOf(scene, 'qa', { from: 'origin/qa' });
    const work = new Checkout(scene, 'work', (root) =>
      clone.git('worktree', 'add', '-b', 'work', root),
    );
    const { changes } = await work.setLine(1, 'work', 'lock.json').changes();
    expect(changes.find(({ branch }) => branch === 'work')).toMatchObject({
      target: 'origin/qa',
      paths: ['lock.json'],
    });
  });

  it("is upstream's in a fork whose own main is behind", async () => {
    const { scene, left } = await clonable();
    const fork = Checkout.cloneOf(scene, 'old');
    const upstream = Checkout.cloneOf(scene, 'spare');
    upstream.git('switch', 'main');
    upstream.git('pull', left.setLine(5, 'landed').commit().root, 'left');
    fork.git('remote', 'add', '--fetch', 'upstream', upstream.root);
    expect(collisionsOf(await fork.setLine(5, 'old').changes())).toEqual(['stale upstream/main']);
    fork.git('switch', '--discard-changes', '--create', 'work', 'upstream/main');
    expect((await fork.setLine(1, 'mine', 'lock.json').changes()).changes).toMatchObject([
      { target: 'upstream/main', paths: ['lock.json'] },
    ]);
  });

  it('does not warn a branch of its own lines when it has landed and not fetched', async () => {
    const { scene, right } = await clonable();
    const clone = Checkout.cloneOf(scene, 'work');
    await clone.setLine(5, 'work').commit().changes();
    scene.git('pull', '--no-ff', '--no-rebase', '--no-edit', clone.root, 'work');
    right.git('merge', 'main');
    expect((await right.setLine(5, 'later').changes()).collisions).toEqual([]);
    expect(await clone.changes()).toMatchObject({ changes: [{ branch: 'right' }], collisions: [] });
  });
});

describe('nothing hides a conflict', () => {
  it.each([
    ['an ignored', ['lock.json'], ['conflict left']],
    ['a reported', [], ['conflict left', 'unknown left']],
  ])('not %s file that is huge', async (_, ignore_changes, expected) => {
    const { left, right } = await clonable({ ignore_changes });
    await left.setLine(5, 'left').setLine(1, 'left', 'lock.json').changes();
    appendFileSync(join(right.root, 'lock.json'), 'a line of data\n'.repeat(2_500_000));
    expect(collisionsOf(await right.setLine(5, 'right').changes())).toEqual(expected);
  });

  it('not a forgotten bisect', async () => {
    const { left, right } = await clonable();
    await left.setLine(5, 'left').changes();
    right.git('bisect', 'start');
    expect(collisionsOf(await right.setLine(5, 'right').changes())).toEqual(['conflict left']);
  });

  it('not a partial clone, which fetches nothing for it', async () => {
    const { scene, left } = await clonable();
    scene.git('config', 'uploadpack.allowFilter', 'true');
    const clone = Checkout.cloneOf(scene, 'work', { options: ['--filter=blob:none'] });
    scene.git('merge', left.setLine(5, 'landed').commit().branch);
    clone.git('fetch');
    const objects = () => snapshot(join(clone.root, '.git/objects'));
    const before = objects();
    expect(collisionsOf(await clone.setLine(5, 'work').changes())).toEqual(['unknown origin/main']);
    expect(objects()).toEqual(before);
    await left.changes();
    expect(collisionsOf(await clone.changes())).toEqual(['stale origin/main']);
  });
});

describeWith(['git-lfs'], 'a file of Git LFS', () => {
  it('is compared by its pointer, and no copy of it is stored', async () => {
    const { scene, left, right } = await clonable();
    scene.bench.env.PATH += `:${join(findProgram('git-lfs'), '..')}`;
    scene.git('lfs', 'install', '--local', '--skip-repo');
    scene.git('lfs', 'track', '*.psd');
    write(scene.root, { 'logo.psd': 'original' });
    scene.commitAll();
    for (const each of [left, right]) each.git('merge', 'main');
    const stored = () => readdirSync(join(scene.root, '.git/lfs/objects'), { recursive: true });
    const before = stored();

    write(left.root, { 'logo.psd': 'left' });
    write(right.root, { 'logo.psd': 'original' });
    expect(branchesOf(await right.changes())).toEqual(['left']);
    write(right.root, { 'logo.psd': 'right' });
    expect(collisionsOf(await right.changes())).toEqual(['conflict left']);
    expect(stored()).toEqual(before);
  });
});
