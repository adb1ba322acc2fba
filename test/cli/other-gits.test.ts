import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Checkout, FILE, twoCheckouts } from '../changes/checkouts.js';
import { tempFolder } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { sharedService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { addProgram } from './other-machines.js';
import { heldBy, Scene, stopped } from './scene.js';
import { Workbench, write } from './workbench.js';

const service = sharedService();

function benchWith(git, variables) {
  const bench = new Workbench(service.url, variables);
  symlinkSync(findProgram(git), join(bench.bin, 'git'));
  return bench;
}

for (const [git, variables] of [
  ['git with reftable', { GIT_DEFAULT_REF_FORMAT: 'reftable' }],
  ['git 2.28', {}],
]) {
  describeWith([git], git, () => {
    it('lets a squash and a cherry-pick through, and stops a revert and a reset', async () => {
      const scene = new Scene(service, undefined, benchWith(git, variables));
      await scene.wire();
      await scene.hold('src/held.ts');
      const commit = () => scene.shell('git commit -qm Change');
      await scene.bench.commit(scene.root, 'src/held.ts', { AGENT_MAIL_AGENT: 'peer' });
      await scene.bench.commit(scene.root, 'src/free.ts');
      scene.git('reset', '--soft', 'HEAD~2');
      expect(await commit()).toMatchObject({ code: 0 });

      scene.git('revert', '--no-commit', 'HEAD');
      expect(await commit()).toMatchObject(stopped('src/held.ts'));
      const session = await scene.started();
      expect(await session.objection('git reset --hard')).toEqual(heldBy('peer', 'src/held.ts'));

      scene.git('reset', '--hard');
      scene.git('switch', '--create', 'other', 'HEAD~');
      await scene.bench.commit(scene.root, 'src/free.ts');
      await scene.shell('git cherry-pick main');
      scene.git('add', '--all');
      expect(await commit()).toMatchObject({ code: 0 });
    });

    it('foresees a conflict, and keeps the last report during a cherry-pick', async () => {
      const { left, right } = await twoCheckouts(service, { bench: benchWith(git, variables) });
      await left.setLine(5, 'left').commit().changes();
      const conflict = { collisions: [{ kind: 'conflict', path: FILE, branch: 'left' }] };
      expect(await right.setLine(5, 'right').commit().changes()).toMatchObject(conflict);
      await right.bench.shell(right.root, 'git cherry-pick left');
      expect((await right.changes()).stderr).toContain('The last report stands');
    });

    it('foresees a conflict with the target from several merge bases', async () => {
      const { scene, left, right } = await twoCheckouts(service, {
        bench: benchWith(git, variables),
      });
      const main = new Checkout(scene, 'main', () => {}, scene.root);
      left.setLine(2, 'left').commit();
      main.setLine(10, 'main').commit();
      for (const branch of ['main', 'left']) right.git('merge', branch);
      main.git('merge', 'left');
      expect(right.git('merge-base', '--all', 'right', 'main').trim().split('\n')).toHaveLength(2);
      main.setLine(20, 'main').commit();
      expect((await right.setLine(15, 'right').changes()).collisions).toEqual([]);
      expect((await right.setLine(20, 'right').changes()).collisions).toMatchObject([
        { kind: 'stale', path: FILE, lines: [[20, 20]] },
      ]);
    });
  });
}

test('a git that is too old is named by doctor, init, the guard and a hook', async () => {
  const scene = await Scene.wired(service, 'claude');
  const session = await scene.started();
  const old = '*--version*) echo git version 2.9.5; exit;; *--no-relative*) exit 129;;';
  addProgram(scene, 'git', `case "$*" in ${old} esac\nexec ${findProgram('git')} "$@"`);
  const tooOld = expect.stringContaining('needs git 2.28 or later, and this is 2.9.5');
  expect(await scene.cli('doctor')).toMatchObject({ code: 1, stdout: tooOld });
  for (const command of ['init', 'guard'])
    expect((await scene.cli(command)).stderr).toEqual(tooOld);
  expect(await session.context('edit', session.tool.shell('git stash'))).toEqual(tooOld);
});

describeWith(['jj', 'git with reftable'], 'Jujutsu', () => {
  it.each([
    ['beside', () => join(tempFolder(), 'second')],
    ['inside', (root) => join(root, 'second')],
  ])(
    'a workspace %s the checkout has its edits checked, and is told what is not',
    async (_where, placeOf) => {
      const scene = new Scene(service, undefined, benchWith('git with reftable'));
      await scene.wire();
      await scene.hold('src/held.ts');
      const jj = (...words) =>
        execFileSync(findProgram('jj'), words, {
          ...scene.bench.options(scene.root),
          stdio: 'pipe',
        });
      const workspace = placeOf(scene.root);
      jj('git', 'init', '--colocate');
      jj('workspace', 'add', workspace, '-r', 'main');
      expect(await scene.session().start()).toContain('Jujutsu runs no git hooks');

      const session = scene.session('claude', {}, workspace);
      const { systemMessage, hookSpecificOutput } = await session.fire('start');
      for (const text of [systemMessage, hookSpecificOutput.additionalContext])
        expect(text).toContain('only its edits are checked');
      expect(JSON.stringify(await session.edit('src/held.ts'))).toEqual(
        heldBy('peer', 'src/held.ts'),
      );
      expect(await session.objection('cd src && rm held.ts')).toEqual(
        heldBy('peer', 'src/held.ts'),
      );
      write(workspace, { 'src/free.ts': 'Mine' });
      expect(await session.edit('src/free.ts')).toBeUndefined();
      expect((await scene.cli('doctor', workspace)).stdout).toMatch(
        /git +problem +This folder is not/,
      );
    },
  );
});
