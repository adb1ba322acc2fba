import { range } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { ToolSession } from './coding-tools.js';
import { read, Workbench, write } from './workbench.js';

const service = sharedService();
let bench;
beforeAll(async () => {
  bench = new Workbench(service.url);
});

const newRepository = () => bench.repository({ 'held.ts': 'one\n', 'free.ts': 'two\n' });

/** Wires the repository up, and has `peer` hold held.ts and new/. */
async function guard(root) {
  await bench.ok(root, 'init claude gemini');
  const project = service.in(JSON.parse(read(root, '.agent-mail.json')).repo);
  await project.post('session/start', { agent_name: 'peer' });
  await project.reserve('peer', ['held.ts', 'new/']);
  return project;
}

const stopped = (path) => ({ code: 1, stderr: expect.stringContaining(`${path} is held by peer`) });

test('both ends of a rename count, as do a deletion and the last of many files', async () => {
  const root = newRepository();
  await guard(root);
  write(root, Object.fromEntries(range(1100).map((n) => [`many/${n}.ts`, ''])));
  write(root, { 'new/z.ts': '', '!odd.ts': '' });
  for (const [change, path] of [
    ['git mv held.ts moved.ts', 'held.ts'],
    ['git mv free.ts new/free.ts', 'new/free.ts'],
    ['git rm held.ts', 'held.ts'],
    ['git add many new ./!odd.ts', 'new/z.ts'],
  ]) {
    expect(await bench.shell(root, `${change} && git commit -m x`)).toMatchObject(stopped(path));
    bench.git(root, 'reset', '--hard');
  }
  write(root, { 'held.ts': 'changed' });
  expect(await bench.shell(root, 'git commit -am x')).toMatchObject(stopped('held.ts'));
});

test("concluding a merge is not stopped by the holder's own merged work", async () => {
  const root = newRepository();
  await guard(root);
  bench.git(root, 'switch', '-c', 'theirs');
  expect((await bench.commit(root, 'held.ts', { AGENT_MAIL_AGENT: 'PEER' })).code).toBe(0);
  bench.git(root, 'switch', 'main');
  bench.git(root, 'merge', '--no-ff', '--no-commit', 'theirs');
  expect((await bench.shell(root, 'git commit -m Merge')).code).toBe(0);
});

test('in a shared checkout each agent is told apart, and a person from both', async () => {
  const root = newRepository();
  await guard(root);
  const gemini = new ToolSession(bench, 'gemini', root);
  await gemini.start();
  await gemini.run('reserve free.ts');
  expect((await bench.commit(root, 'free.ts')).code).toBe(0);

  const claude = new ToolSession(bench, 'claude', root);
  await claude.start();
  expect((await gemini.commit('free.ts')).code).toBe(0);
  expect((await claude.commit('free.ts')).code).toBe(1);
  expect((await bench.commit(root, 'free.ts')).code).toBe(1);
});

describe('taking over the work of a branch', () => {
  const lines = (first, last) => `${first}\n${'-\n'.repeat(9)}${last}\n`;

  /** Both branches changed free.ts in conflict, and held.ts at either end. */
  async function diverged() {
    const root = bench.repository({ 'held.ts': lines('a', 'z'), 'free.ts': 'two\n' });
    for (const [branch, held] of [
      ['theirs', lines('A', 'z')],
      ['ours', lines('a', 'Z')],
    ]) {
      bench.git(root, 'switch', '-c', branch, 'main');
      write(root, { 'held.ts': held, 'free.ts': branch });
      bench.git(root, 'commit', '-am', branch);
    }
    await guard(root);
    return (line) => bench.shell(root, line, { env: { GIT_EDITOR: ':' } });
  }
  const RESOLVE = 'echo both > free.ts; git add free.ts';

  it.each([
    `git merge theirs; ${RESOLVE}; git commit -m Merge`,
    `git merge --squash theirs; ${RESOLVE}; git commit -m Squash`,
    `git cherry-pick theirs; ${RESOLVE}; git cherry-pick --continue`,
    `git cherry-pick -n theirs; ${RESOLVE}; git commit -m Pick`,
    `git rebase theirs; ${RESOLVE}; git commit -m Step && git rebase --continue`,
    'git reset --soft main; git commit -m Squashed',
    'git commit --amend -m Reworded',
  ])('passes: %s', async (line) => {
    expect(await (await diverged())(line)).toMatchObject({ code: 0 });
  });

  it.each([
    'echo more >> held.ts; git commit -m x held.ts',
    'echo more >> held.ts; git commit -a --amend',
    'git reset --soft main; echo more >> held.ts; git commit -am x',
    'git revert -n HEAD; git commit -m Revert',
    'git checkout theirs -- held.ts; git commit -m x',
  ])('is stopped: %s', async (line) => {
    expect(await (await diverged())(line)).toMatchObject(stopped('held.ts'));
  });

  it('is stopped by a change of its own in a merge, and not advised to unstage that', async () => {
    const outcome = await (
      await diverged()
    )(`git merge theirs; ${RESOLVE}; echo more >> held.ts; git commit -am x`);
    expect(outcome).toMatchObject(stopped('held.ts'));
    expect(outcome.stderr).not.toContain('restore --staged');
  });
});

test('an uninstalled agent-mail stops nothing, and says so', async () => {
  const root = newRepository();
  await guard(root);
  expect(await bench.commit(root, 'held.ts', { PATH: bench.pathWithoutAgentMail })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('not checked'),
  });
});
