import { join } from 'node:path';
import { tempFolder } from '../support/processes.js';
import { startService } from '../support/service.js';
import { TOOLS, ToolSession } from './coding-tools.js';
import { Workbench } from './workbench.js';

const FILE = 'src/登录 页面/表单 一.ts';

test('two agents and a person share a repository after one init', async () => {
  const service = await startService();
  // Its commits conflict, and a warning of that could come at any moment.
  const bench = new Workbench(service.url, { AGENT_MAIL_REPORT_CHANGES: 'false' });
  bench.hooksAsProcesses = true;
  const main = bench.repository({ [FILE]: 'one\n' });
  await bench.ok(main, 'init claude codex');
  bench.git(main, 'add', '.');
  bench.git(main, 'commit', '-m', 'Wire up agent-mail');
  const [first, second, clone] = ['工作树 一', 'tree two', '克隆 copy'].map((name) =>
    join(tempFolder(), name),
  );
  bench.git(main, 'worktree', 'add', '-b', 'first', first);
  bench.git(main, 'worktree', 'add', '-b', 'second', second);
  bench.git(main, 'clone', '--depth=1', `file://${main}`, clone);
  bench.git(clone, 'remote', 'set-url', 'origin', 'git@example.com:fork/shop.git');
  expect((await bench.json(clone, 'init')).changes).toEqual([
    { action: 'create', path: '.claude/settings.local.json' },
    { action: 'update', path: '.git/info/exclude' },
    { action: 'create', path: '.git/hooks/pre-commit' },
  ]);

  const claude = new ToolSession(bench, 'claude', first);
  const codex = new ToolSession(bench, 'codex', second);
  await claude.start();
  expect(await codex.start()).toContain(`- ${claude.name} (active`);

  async function expectRoles(holder, other) {
    const naming = expect.stringContaining(`"${FILE}" is held by ${holder.name}`);
    expect(await other.edit(FILE)).toEqual(TOOLS.claude.denial(naming));
    expect(await other.commit(FILE)).toMatchObject({ code: 1, stderr: naming });
    expect(await bench.commit(clone, FILE)).toMatchObject({ code: 1, stderr: naming });
    expect(await holder.edit(FILE)).toBeUndefined();
    expect(await holder.commit(FILE)).toMatchObject({ code: 0, stderr: '' });
  }

  await claude.run(['reserve', 'src/登录 页面', '--reason', '重写 login']);
  await expectRoles(claude, codex);
  expect((await codex.commit(FILE)).stderr).toContain('for "重写 login" until 2');
  expect(await codex.edit('src/别的.ts')).toBeUndefined();
  expect((await codex.commit('src/别的.ts')).code).toBe(0);

  expect(await claude.afterTool()).toBeUndefined();
  await codex.run(['send', '--to', claude.name, '--subject', '请交接', 'I need the form.']);
  expect(await claude.afterTool()).toContain(`from ${codex.name} (normal) "请交接"`);
  expect(await claude.afterTool()).toBeUndefined();
  expect(await claude.context('prompt')).toBeUndefined();

  await claude.run(['handoff', '--to', codex.name, '--subject', 'Yours now', '--branch', 'first']);
  expect(await codex.afterTool()).toContain('ack required) "Yours now"');
  await expectRoles(codex, claude);

  await service.program.stop();
  const warning = expect.stringContaining('does not answer');
  const told = (hookEventName) => ({
    systemMessage: warning,
    hookSpecificOutput: { hookEventName, additionalContext: warning },
  });
  expect(await claude.edit(FILE)).toEqual(told('PreToolUse'));
  expect(await codex.fire('prompt')).toEqual(told('UserPromptSubmit'));
  for (const moment of ['afterTool', 'stop', 'end'])
    expect(await codex.fire(moment)).toBeUndefined();
  expect(await claude.commit(FILE)).toMatchObject({ code: 0, stderr: warning });
  expect(await bench.commit(clone, FILE)).toMatchObject({ code: 0, stderr: warning });
});
