import { hostname } from 'node:os';
import { sharedService } from '../support/service.js';
import { clonesOf } from './clones.js';
import { read, write } from './workbench.js';

const service = sharedService();
let ann, bob, project;

beforeEach(async () => {
  ({ ann, bob, project } = await clonesOf(service, ['ann', 'bob']));
  await project.createTask('bob', 'API');
  await project.createTask('bob', 'Page', { after: 1 });
  await project.claim('ann');
});

const codesOf = ({ warnings = [] }) => warnings.map(({ code }) => code);
const landedAt = async () => (await project.get('tasks', { ids: 1 })).tasks[0].landed_at;

describe('a finish', () => {
  it('is refused for what nobody could get, and changes nothing in git', async () => {
    const commit = ann.commit({ 'api.txt': 'api\n' }, 'api');
    write(ann.root, { 'new file.txt': 'More' });
    const refused = await Promise.all(
      ['', ' --branch nope', ' --commit deadbeef'].map((more) => ann.cli(`task finish 1${more}`)),
    );
    expect(refused).toMatchObject(
      ['"new file.txt"', 'no branch "nope"', 'no commit "deadbeef"'].map((why) => ({
        code: 1,
        stderr: expect.stringContaining(why),
      })),
    );
    const answer = await ann.json('task finish 1 --commit HEAD');
    expect([answer.task, codesOf(answer)]).toMatchObject([
      { branch: 'api', commit },
      ['not_pushed'],
    ]);
    expect([ann.git('status', '--short'), ann.git('ls-remote', 'origin', 'api')]).toEqual([
      '?? "new file.txt"',
      '',
    ]);
  });

  it('in a shared checkout only warns of what is not committed', async () => {
    await project.post('session/start', {
      agent_name: 'cat',
      host: hostname(),
      checkout: ann.root,
    });
    ann.commit({ 'api.txt': 'api\n' }, 'api');
    ann.git('push', 'origin', 'api');
    write(ann.root, { 'a.txt': 'Of cat' });
    expect(codesOf(await ann.json('task finish 1'))).toEqual(['not_committed']);
  });

  it('on the target with nothing committed does not land, and is only on that machine', async () => {
    bob.commit({ 'other.txt': 'Of bob' });
    bob.git('push');
    ann.git('pull');
    write(ann.root, { 'a.txt': 'Changed' });
    await ann.ok('task finish 1');
    await bob.ok('changes');
    const { builds_on } = await bob.json('task claim');
    expect(builds_on).toMatchObject([
      { landed_at: null, in_checkout: { is_here: false, only_on: 'ann-machine' } },
    ]);
  });

  it('from a checkout with nothing of its own goes by the one that has the work, or is refused', async () => {
    const commit = ann.commit({ 'api.txt': 'api\n' }, 'api');
    ann.git('switch', 'main');
    expect((await ann.cli('task finish 1')).stderr).toContain(
      `has left commit ${commit.slice(0, 12)}`,
    );
    ann.git('switch', 'api');
    await ann.ok('start');
    expect((await bob.json('task finish 1 --as ann')).task).toMatchObject({
      branch: 'api',
      commit,
    });
  });

  it('on a branch that is only named like the target is refused for what is not committed', async () => {
    ann.commit({ 'api.txt': 'api\n' }, 'sync/main');
    write(ann.root, { 'more.txt': 'More' });
    expect((await ann.cli('task finish 1')).stderr).toContain('Work is not committed');
  });

  it("of work that was pushed to another agent's branch has not landed", async () => {
    bob.commit({ 'b.txt': 'b\n' }, 'bobs');
    bob.git('push', 'origin', 'bobs');
    ann.git('fetch');
    ann.git('switch', '--create', 'api', 'origin/bobs');
    ann.commit({ 'api.txt': 'api\n' });
    ann.git('push', 'origin', 'HEAD:bobs');
    await ann.ok('task finish 1');
    expect(await landedAt()).toBeNull();
  });

  it("by the creator does not take the creator's own branch", async () => {
    bob.commit({ 'b.txt': 'b\n' }, 'other');
    expect((await bob.json('task finish 1 --state open')).task.branch).toBeNull();
  });
});

describe('a claim', () => {
  const whereabouts = async () => (await bob.json('task claim 2')).builds_on[0].in_checkout;

  it.each(['api', "$(touch${IFS}x);'"])(
    'says where the code of branch %s is, until it is here',
    async (branch) => {
      ann.commit({ 'api.txt': 'api\n' }, branch);
      await ann.ok('task finish 1');
      expect(await whereabouts()).toEqual({ is_here: false, only_on: 'ann-machine' });
      ann.git('push', 'origin', branch);
      const { command } = await whereabouts();
      expect([command, await bob.ok('task claim 2')]).toEqual([
        expect.stringMatching(/^git fetch origin \w+; git merge \w{12}$/),
        expect.stringContaining(`To get that: ${command}\n`),
      ]);
      await bob.bench.shell(bob.root, command);
      expect([read(bob.root, 'api.txt'), await whereabouts()]).toEqual([
        'api\n',
        { is_here: true },
      ]);
    },
  );

  it('tells a branch that was pushed before its last commit from one that has gone on since', async () => {
    ann.commit({ 'api.txt': 'first\n' }, 'api');
    ann.git('push', 'origin', 'api');
    const commit = ann.commit({ 'api.txt': 'api\n' });
    await ann.ok('task finish 1');
    expect(await whereabouts()).toEqual({ is_here: false, only_on: 'ann-machine' });
    ann.commit({ 'more.txt': 'more\n' });
    ann.git('push', 'origin', 'api');
    expect(await whereabouts()).toEqual({
      is_here: false,
      command: `git merge ${commit.slice(0, 12)}`,
    });
  });

  it('of a review in its second round brings only the new commit', async () => {
    await project.createTask('ann', 'Review', { reviews: 1 });
    const round = async (files, branch) => {
      const commit = ann.commit(files, branch);
      ann.git('push', 'origin', 'api');
      await project.claim('ann', { task_id: 1 });
      await project.finish('ann', 1, { branch: 'api', commit });
      return [commit, await bob.ok('task claim 3')];
    };
    await round({ 'api.txt': 'first\n' }, 'api');
    await bob.ok('task finish 3 --verdict request-changes');
    const [commit, said] = await round({ 'api.txt': 'api\n' });
    expect(said.match(/To get that.*/g)).toEqual([
      `To get that: git fetch origin api; git switch --detach ${commit.slice(0, 12)}`,
    ]);
  });

  it('brings work that was squashed from the target', async () => {
    ann.commit({ 'api.txt': 'api\n' }, 'api');
    await ann.ok('task finish 1');
    await ann.bench.shell(
      ann.root,
      'git switch main && git merge --squash api && git commit -m Squash && git push',
    );
    await ann.ok('changes');
    await bob.bench.shell(bob.root, (await whereabouts()).command);
    expect([read(bob.root, 'api.txt'), await whereabouts()]).toEqual(['api\n', { is_here: true }]);
  });

  it('names the branch that a crashed worker had moved to', async () => {
    const commit = ann.commit({ 'api.txt': 'api\n' }, 'half');
    write(ann.root, { 'api.txt': 'more\n' });
    await ann.ok('changes');
    await project.post('session/end', { agent_name: 'ann' });
    expect((await bob.json('task claim')).earlier).toMatchObject([
      { agent_name: 'ann', outcome: 'session_ended', branch: 'half', commit, uncommitted: true },
    ]);
  });
});

describe('landed_at', () => {
  const intoMain = (how) => `git switch main && git pull && ${how} && git push`;
  beforeEach(async () => {
    ann.commit({ 'a.txt': 'ann\n' }, 'api');
    ann.commit({ 'api.txt': 'api\n' });
    await ann.ok('task finish 1');
    await ann.ok('changes');
    bob.commit({ 'b.txt': 'b\n' });
    bob.git('push');
    await bob.ok('changes');
  });
  const run = async (line) => expect((await ann.bench.shell(ann.root, line)).code).toBe(0);

  it.each([
    ['a merge', 'git merge --no-edit api'],
    ['a squash', 'git merge --squash api && git commit -m Squash'],
    ['a rebase', 'git cherry-pick ..api'],
  ])('is set when another clone sees %s', async (_, how) => {
    expect(await landedAt()).toBeNull();
    await run(intoMain(how));
    bob.git('pull');
    await bob.ok('changes');
    expect(await landedAt()).toEqual(expect.any(String));
  });

  it('is set when a rebase has changed the work on its way', async () => {
    bob.commit({ 'a.txt': 'bob\n' });
    bob.git('push');
    await run(
      'git pull --rebase origin main; echo both > a.txt && git add -A && GIT_EDITOR=: git rebase --continue && git push origin api:main',
    );
    await ann.ok('changes');
    expect(await landedAt()).toEqual(expect.any(String));
  });

  it.each([
    ['only a part has landed', intoMain('git cherry-pick api')],
    ['the branch was reset', 'git fetch && git reset --hard origin/main'],
  ])('is not set when %s', async (_, line) => {
    await run(line);
    bob.git('pull');
    for (const clone of [ann, bob]) await clone.ok('changes');
    expect(await landedAt()).toBeNull();
  });
});

describe('a plan', () => {
  const YAML = `# 计划
tasks:
  - key: api
    subject: 1.10
    paths: src/, a.txt # Both
    exclusive: false
    to:
    body_md: |
      #1 一
      Two
  - { subject: Review, reviews: api, after: 1 }
`;
  const JSON_PLAN = JSON.stringify(
    [
      {
        key: 'api',
        subject: '1.10',
        paths: ['src/', 'a.txt'],
        exclusive: false,
        to: null,
        body_md: '#1 一\nTwo\n',
      },
      { subject: 'Review', reviews: 'api', after: [1] },
    ],
    null,
    '\t',
  );

  it('is the same in YAML and JSON, however it was saved', async () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    for (const saved of [YAML, utf16(YAML), `\ufeff${JSON_PLAN}`]) {
      write(bob.root, { 'docs/plan': saved });
      const { tasks } = await bob.bench.json(`${bob.root}/docs`, 'task plan plan');
      expect(tasks).toMatchObject([
        {
          subject: '1.10',
          paths: ['src/', 'a.txt'],
          exclusive: false,
          to: null,
          body_md: '#1 一\nTwo\n',
        },
        { reviews: tasks[0].id, after: [1] },
      ]);
    }
  });

  it.each([
    ['- subject: Fix: it', 'line 1'],
    ['- subject: Work\n  paths: *.ts', 'begins with *'],
    ['subject: Work', 'has no tasks'],
    ['#1 is first\n- subject: Fix issue #12', 'line 2'],
    ['- subject: Work\n  after: #1', 'line 2'],
    ['role: dba\ntasks: [{ subject: Work }]', 'role beside its tasks'],
    ['- subject: One\n---\n- subject: Two', 'several YAML documents'],
    ['- Work', 'entry 1 must be an object'],
  ])('that is written as %j says what is wrong', async (input, why) => {
    const { code, stderr } = await bob.cli('task plan -', { input });
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining(why)]);
  });
});
