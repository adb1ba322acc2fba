import { hostname } from 'node:os';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, processesWith } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { clonesOf } from './clones.js';
import { landingTeam, outcomeOf } from './landing-team.js';
import { read, snapshot, write } from './workbench.js';

const service = sharedService();
const saying = (code, pattern) => ({ code, stdout: expect.stringMatching(pattern) });
const refusing = (pattern, code = 1) => ({ code, stderr: expect.stringMatching(pattern) });

describe('a landing', () => {
  it('moves the target, leaves the checkout alone, and ends the reservations of what landed', async () => {
    const team = await landingTeam(service, ['ann']);
    const { ann, project } = team;
    await project.reserve('ann', ['uses/', '文 档.md', 'later.md', 'resource:db'], {
      exclusive: false,
    });
    const commit = ann.commit({ 'uses/ann': 'total\n', '文 档.md': 'One\n' }, 'work');
    write(ann.root, { '文 档.md': 'Two\n' });
    const before = snapshot(ann.root);
    expect(await ann.cli('land')).toMatchObject({
      ...saying(0, /^work has landed on origin\/main, as \w{12}\.\nReleased 1 path/),
      stderr: expect.stringContaining('not committed is left out'),
    });
    expect([snapshot(ann.root), ann.git('rev-parse', 'HEAD'), team.unchecked()]).toEqual([
      before,
      commit,
      [],
    ]);
    expect(team.origin.git('rev-parse', 'main^2')).toBe(commit);
    expect(await project.reservations()).toEqual([
      'ann later.md',
      'ann resource:db',
      'ann 文 档.md',
    ]);
    expect(await ann.cli('land')).toMatchObject(refusing(/Nothing is committed that could land/));
    expect(await ann.ok('landings')).toMatch(/Nothing is in line[^]*1 +landed .* ann +work +main/);
  });

  it('turns back a clean merge that breaks and a conflict, and tells the service no output', async () => {
    const team = await landingTeam(service, ['ann', 'bob']);
    const { ann, bob, project } = team;
    await project.createTask('ann', 'Rename');
    await project.claim('ann');
    ann.commit({ defined: 'sum\n', 'uses/first': 'sum\n' }, 'rename');
    await ann.ok('land');
    const since = /Landed since your base:\n- ann, branch "rename", task 1, commit \w{12}/.source;
    bob.commit({ 'uses/bob': 'total\n' }, 'use');
    const failed = await bob.cli('land');
    expect(failed).toMatchObject(
      saying(1, RegExp(`exited with 1[^]*\n  undefined: total\n${since}`)),
    );
    expect(read('/', /is in (.*):\n/.exec(failed.stdout)[1])).toBe('undefined: total\n');
    bob.commit({ defined: 'amount\n' });
    expect(await bob.cli('land')).toMatchObject(
      saying(1, RegExp(`conflicts with origin/main.\n- defined\n${since}`)),
    );
    expect((await project.get('landings')).recent).toMatchObject([
      { state: 'conflict', files: ['defined'] },
      { state: 'failed' },
      { state: 'landed' },
    ]);
    expect(JSON.stringify(await project.events())).not.toContain('undefined');
    expect((await ann.json('task finish 1')).task.state).toBe('done');
    expect((await project.get('tasks')).tasks[0].landed_at).not.toBeNull();
  });

  it("runs the target's check, whatever the branch or a variable says", async () => {
    const { ann, project } = await landingTeam(service, ['ann']);
    ann.commit(
      {
        'uses/ann': 'nothing\n',
        '.agent-mail.json': JSON.stringify({ repo: project.path, check: 'exit 0' }),
      },
      'work',
    );
    expect(await ann.cli('land', { env: { AGENT_MAIL_CHECK: 'exit 0' } })).toMatchObject(
      saying(1, /undefined: nothing/),
    );
  });

  it('with no watcher ends the report of its branch', async () => {
    const { ann, project } = await landingTeam(service, ['ann']);
    ann.commit({ 'b.txt': 'Two' }, 'work');
    expect((await ann.json('changes')).changes).toHaveLength(1);
    await ann.ok('land');
    expect((await project.get('changes')).changes).toEqual([]);
  });

  it('is refused until the target has a check, which init sets', async () => {
    const { ann } = await clonesOf(service, ['ann']);
    await ann.ok(['init', 'claude', '--check', 'test -e a.txt']);
    ann.commit({}, 'wiring');
    const doctors = async () =>
      JSON.parse((await ann.cli('doctor --json')).stdout).findings.find(
        ({ check }) => check === 'landing',
      );
    expect(await ann.cli('land')).toMatchObject(refusing(/has no check[^]*init --check/));
    expect(await doctors()).toMatchObject({
      status: 'off',
      detail: expect.stringContaining('is on origin/main'),
    });
    ann.git('push', 'origin', 'HEAD:main');
    expect(await doctors()).toMatchObject({
      status: 'ok',
      detail: expect.stringContaining('"test -e a.txt"'),
    });
    ann.commit({ 'b.txt': 'Two' });
    await ann.ok('land');
  });

  it('ends a check at its time limit, with all that it has started', async () => {
    const team = await landingTeam(service, ['ann'], {
      settings: { check_timeout_seconds: '0.5', check: 'sh -c "sh check.sh $PWD" & wait' },
    });
    team.holdChecks();
    team.ann.commit({ 'b.txt': 'Two' }, 'work');
    expect(await team.ann.cli('land')).toMatchObject(saying(1, /did not end within 0.5 seconds/));
    await eventually(() => processesWith(`check.sh ${team.ann.bench.home}`).length === 0);
  });

  it('says that a target is protected, and loses nothing', async () => {
    const { ann, origin, onMain } = await landingTeam(service, ['ann']);
    write(origin.root, { 'hooks/pre-receive': '#!/bin/sh\necho "Use a pull request"; exit 1\n' });
    chmodSync(join(origin.root, 'hooks/pre-receive'), 0o755);
    const commit = ann.commit({ 'b.txt': 'Two' }, 'work');
    expect(await ann.cli('land')).toMatchObject(saying(1, /protected[^]*Use a pull request/));
    expect([ann.git('rev-parse', 'work'), onMain().includes('b.txt')]).toEqual([commit, false]);
  });

  it.each(['squash', 'rebase'])(
    'by %s keeps one line, also when its branch goes on',
    async (land_by) => {
      const team = await landingTeam(service, ['ann', 'bob'], { settings: { land_by } });
      const { ann, bob, origin } = team;
      bob.commit({ 'b.txt': 'Bob' }, 'first');
      await bob.ok('land');
      ann.commit({ 'a.txt': 'two\n' }, 'work');
      ann.commit({ 'a.txt': 'three\n' });
      await ann.ok('land');
      ann.git('switch', '--create', 'stacked', 'HEAD~');
      ann.commit({ 'c.txt': 'Stacked' });
      await ann.ok('land');
      ann.git('switch', 'work');
      ann.commit({ 'a.txt': 'four\n' });
      await ann.ok('land');
      expect([
        origin.git('show', 'main:a.txt'),
        origin.git('rev-list', '--merges', 'main'),
        team.unchecked(),
      ]).toEqual(['four', '', []]);
      expect(origin.git('rev-list', '--count', 'main')).toBe(land_by === 'squash' ? '5' : '6');
      expect(await ann.cli('land')).toMatchObject(saying(0, /has had all of work before/));
    },
  );

  it('needs no remote, and keeps what git ignores for the next check', async () => {
    const { ann, project } = await clonesOf(service, ['ann'], {
      files: { '.gitignore': 'cache\n' },
      settings: {
        check: 'test ! -e litter && echo >litter && echo run >>cache && pwd >"$HOME/where"',
      },
    });
    ann.git('remote', 'remove', 'origin');
    const worktree = `${ann.root}-work`;
    ann.git('worktree', 'add', '-b', 'work', worktree);
    const land = async (file) => {
      await ann.bench.commit(worktree, file);
      return ann.bench.cli(worktree, 'land');
    };
    expect(await land('b.txt')).toMatchObject(saying(0, /landed on main/));
    expect([existsSync(join(ann.root, 'b.txt')), ann.git('status', '--short')]).toEqual([true, '']);
    write(ann.root, { 'a.txt': 'Not committed' });
    expect(await land('a.txt')).toMatchObject(
      saying(1, /is on main and could not take it[^]*a.txt/),
    );
    ann.git('switch', '--create', 'other');
    await ann.bench.ok(worktree, 'land');
    expect([read(ann.root, 'a.txt'), ann.git('diff', 'main', 'work')]).toEqual([
      'Not committed',
      '',
    ]);
    expect(read(read(ann.bench.home, 'where').trim(), 'cache')).toBe('run\nrun\nrun\n');
    await ann.ok('changes');
    expect((await project.get('changes')).changes.map(({ checkout }) => checkout)).toEqual([
      ann.root,
    ]);
  });

  it('waits for the review of its work, and then marks the task', async () => {
    const { ann, project } = await landingTeam(service, ['ann', 'bob']);
    await project.createTask('bob', 'Work');
    await project.createTask('ann', 'Review', { reviews: 1, to: 'bob' });
    const review = async (verdict) =>
      project.finish('bob', (await project.claim('bob')).id, { verdict });
    await project.claim('ann');
    ann.commit({ 'b.txt': 'One' }, 'work');
    expect(await ann.cli('land')).toMatchObject(
      refusing(/task 1, whose review, task 2, is still open/),
    );
    await ann.ok('task finish 1');
    await review('request_changes');
    ann.git('commit', '--amend', '-m', 'Reworded');
    expect(await ann.cli('land')).toMatchObject(refusing(/has asked for changes/));
    await project.claim('ann');
    ann.commit({ 'b.txt': 'Two' });
    await ann.ok('task finish 1');
    await review('approve');
    await project.createTask('bob', 'Next');
    await project.createTask('bob', 'Its review', { reviews: 3 });
    await project.claim('ann', { task_id: 3 });
    ann.git('switch', '--create', 'next', 'origin/main');
    await ann.ok('land work');
    expect((await project.get('tasks')).tasks.map(({ landed_at }) => landed_at !== null)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  it('waits for a review also with a part of the work, on another branch, or without a name', async () => {
    const { ann, bob, project } = await landingTeam(service, ['ann', 'bob']);
    await project.post('session/start', {
      agent_name: 'ann',
      host: hostname(),
      checkout: ann.root,
    });
    await project.createTask('bob', 'Base');
    await project.createTask('bob', 'Work');
    await project.createTask('bob', 'Review', { reviews: 2 });
    await project.claim('ann');
    ann.commit({ 'base.txt': 'Base' }, 'base');
    ann.git('commit', '--amend', '-m', 'Base');
    await ann.ok('task finish 1');
    await project.claim('ann');
    ann.commit({ 'b.txt': 'One' }, 'work');
    ann.commit({ 'c.txt': 'Two' });
    const refused = refusing(/work of task 2/);
    expect(await ann.cli('land', { env: { AGENT_MAIL_AGENT: '' } })).toMatchObject(refused);
    await ann.ok('task finish 2');
    ann.git('switch', '--create', 'again', 'HEAD~');
    expect(await ann.cli('land')).toMatchObject(refused);
    write(ann.root, { 'b.txt': 'Other' });
    ann.git('commit', '--all', '--amend', '--no-edit');
    expect(await ann.cli('land')).toMatchObject(refused);
    await ann.ok('land base');
    bob.commit({ 'd.txt': 'Bob' }, 'other');
    await bob.ok('land');
  });

  it.each(['open', 'failed'])(
    'waits for the review of work that was left as %s, but not with what that built on',
    async (state) => {
      const { ann, project } = await landingTeam(service, ['ann', 'bob']);
      const tasks = [
        { subject: 'Base' },
        { key: 'a', subject: 'Work' },
        { subject: 'Look', reviews: 'a' },
      ];
      await project.post('tasks/plan', { agent_name: 'bob', tasks });
      await project.claim('ann');
      ann.commit({ 'base.txt': 'Base' }, 'base');
      ann.git('commit', '--amend', '-m', 'Base');
      const commit = ann.git('rev-parse', 'HEAD');
      await ann.ok('task finish 1');
      await project.claim('bob', { task_id: 2 });
      await project.finish('bob', 2, { state: 'open', commit });
      await project.claim('ann');
      ann.commit({ 'b.txt': 'One' }, 'work');
      await ann.ok(`task finish 2 --state ${state}`);
      expect(await ann.cli('land')).toMatchObject(refusing(/work of task 2/));
      await ann.ok('land base');
    },
  );

  it("goes to a fork's own remote, and runs its hook among the candidate's files", async () => {
    const { ann, origin, onMain } = await landingTeam(service, ['ann']);
    const upstream = `${origin.root}-upstream`;
    ann.git('clone', '--bare', origin.root, upstream);
    ann.git('remote', 'add', '--fetch', 'upstream', upstream);
    ann.git('remote', 'set-url', 'origin', '../origin.git');
    ann.git('config', 'core.hooksPath', '.git/my hooks');
    ann.commit({ 'b.txt': 'Two' }, 'work');
    write(ann.root, {
      wip: '',
      '.git/my hooks/pre-push': '#!/bin/sh\necho ran >"$HOME/hook"; test ! -e wip\n',
    });
    chmodSync(join(ann.root, '.git/my hooks/pre-push'), 0o755);
    await ann.ok('land');
    expect([onMain().includes('b.txt'), read(ann.bench.home, 'hook')]).toEqual([true, 'ran\n']);
  });

  it('is refused if nothing could land after it, or a rebase of the target could undo it', async () => {
    const { ann, project } = await landingTeam(service, ['ann']);
    ann.git('remote', 'remove', 'origin');
    ann.commit({ '.agent-mail.json': JSON.stringify({ repo: project.path }) }, 'unchecked');
    expect(await ann.cli('land')).toMatchObject(saying(1, /nothing could land after it/));
    ann.git('switch', 'main');
    ann.commit({ 'b.txt': 'Two' }, 'work');
    ann.git('switch', 'main');
    await ann.bench.shell(ann.root, 'git rebase --root --exec "exit 1"');
    expect(await ann.cli('land work')).toMatchObject(saying(1, /is rebasing main/));
  });

  it("as a dry run moves nothing, and can add another's work", async () => {
    const { ann, bob, origin, project } = await landingTeam(service, ['ann', 'bob']);
    const tip = origin.git('rev-parse', 'main');
    bob.commit({ defined: 'sum\n', 'uses/first': 'sum\n' }, 'rename');
    bob.git('push', 'origin', 'rename');
    ann.commit({ 'uses/ann': 'total\n' }, 'work');
    expect(await ann.cli('land --dry-run')).toMatchObject(saying(0, /passes the check/));
    expect(await ann.cli('land --dry-run --with rename')).toMatchObject(
      saying(1, /origin\/main with rename, but[^]*undefined: total/),
    );
    expect(await ann.cli('land --dry-run --with nope')).toMatchObject(
      refusing(/no branch "nope"/, 2),
    );
    expect(await ann.cli('land --with rename')).toMatchObject(refusing(/needs --dry-run/, 2));
    expect([origin.git('rev-parse', 'main'), await project.get('landings')]).toEqual([
      tip,
      { line: [], recent: [] },
    ]);
  });

  it('when detached returns before its check ends, and mails the outcome', async () => {
    const team = await landingTeam(service, ['ann']);
    const { ann, project } = team;
    team.holdChecks();
    ann.commit({ 'uses/ann': 'nothing\n' }, 'bad');
    await ann.ok('land --detach');
    ann.git('switch', 'main');
    ann.commit({ 'b.txt': 'Two' }, 'good');
    await ann.ok('land --detach');
    team.letGo();
    await eventually(async () => (await project.subjects('ann')).length === 2);
    expect((await project.inbox('ann')).messages.sort((a, b) => a.id - b.id)).toMatchObject([
      {
        importance: 'high',
        subject: 'bad has not landed on main',
        body_md: expect.stringContaining('exited with 1'),
      },
      { importance: 'normal', subject: 'good has landed on main' },
    ]);
  });
});

describe('the line', () => {
  async function inLine(team, changes) {
    const programs = [];
    team.holdChecks();
    for (const [name, files] of Object.entries(changes)) {
      team[name].commit(files, name);
      programs.push(team[name].launch('land'));
      await team.untilInLine(programs.length);
    }
    return programs;
  }
  const codesOf = async (programs) =>
    (await Promise.all(programs.map(outcomeOf))).map(({ code }) => code);

  it('checks all at once, each once, and lands them in their order', async () => {
    const team = await landingTeam(service, ['ann', 'bob', 'cat']);
    const programs = await inLine(team, {
      ann: { ann: '1' },
      bob: { bob: '2' },
      cat: { cat: '3' },
    });
    await team.untilBegun(3);
    team.letGo();
    expect(await codesOf(programs)).toEqual([0, 0, 0]);
    expect(team.origin.git('log', '--first-parent', '--format=%s', '-3', 'main')).toBe(
      ['cat', 'bob', 'ann'].map((name) => `Merge branch '${name}'`).join('\n'),
    );
    expect([team.noted('begun').length, team.unchecked(), team.refs()]).toEqual([
      3,
      [],
      ['refs/heads/main'],
    ]);
  });

  it('tries again without one ahead that did not land', async () => {
    const team = await landingTeam(service, ['ann', 'bob', 'cat']);
    const programs = await inLine(team, {
      ann: { 'uses/ann': 'nothing\n', 'a.txt': 'Ann' },
      bob: { 'a.txt': 'Bob' },
      cat: { cat: '3' },
    });
    await team.untilBegun(2);
    team.letGo();
    expect(await codesOf(programs)).toEqual([1, 0, 0]);
    expect([team.origin.git('show', 'main:a.txt'), team.unchecked()]).toEqual(['Bob', []]);
  });

  it('checks again after a push from outside, with the check that came with it', async () => {
    const team = await landingTeam(service, ['ann', 'bob']);
    const [program] = await inLine(team, { ann: { ann: '1' } });
    await team.untilBegun(1);
    team.bob.commit({
      '.agent-mail.json': JSON.stringify({ repo: team.project.path, check: 'test ! -e ann' }),
    });
    team.bob.git('push');
    team.letGo();
    expect(await outcomeOf(program)).toEqual({
      code: 1,
      output: expect.stringContaining('pushed from outside the line'),
    });
  });

  it('goes one at a time, and says so, where the remote takes no other refs', async () => {
    const team = await landingTeam(service, ['ann', 'bob']);
    team.origin.git('config', 'receive.hideRefs', 'refs/agent-mail');
    const programs = await inLine(team, { ann: { ann: '1' }, bob: { bob: '2' } });
    await eventually(() => programs[1].stderr.includes('takes no refs'));
    team.letGo();
    expect([await codesOf(programs), team.unchecked()]).toEqual([[0, 0], []]);
  });

  it.each(['SIGINT', 'SIGKILL'])(
    'goes on after a %s, which leaves no check running and no ref',
    async (signal) => {
      const team = await landingTeam(service, ['ann', 'bob'], {
        settings: { check: 'sh check.sh $PWD' },
      });
      const [first, second] = await inLine(team, { ann: { ann: '1' }, bob: { bob: '2' } });
      await team.untilBegun(2);
      await first.stop(signal);
      await eventually(() => processesWith(`check.sh ${team.ann.bench.home}`).length === 0);
      team.letGo();
      expect(await second.exited).toBe(0);
      expect([team.onMain().includes('ann'), team.unchecked(), team.refs()]).toEqual([
        false,
        [],
        ['refs/heads/main'],
      ]);
      await team.ann.ok('land');
    },
  );
});
