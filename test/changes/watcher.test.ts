import { randomUUID } from 'node:crypto';
import { ADVICE } from '../../src/protocol/advice.js';
import { read, Workbench, write } from '../cli/workbench.js';
import { eventually, freePort, sleep } from '../support/processes.js';
import { sharedService, startService } from '../support/service.js';
import { FILE, overheard, twoCheckouts } from './checkouts.js';

const service = sharedService();

const wired = (settings) => twoCheckouts(service, { clients: 'claude codex', settings });
const nextNews = (session) => eventually(() => session.afterTool());

const untilReported = (project, count) =>
  eventually(async () => (await project.get('changes')).changes.length === count);

/** Changes a new file, and waits for the look that reports it. What was there to find has been found by then. */
async function untilLooked(project, session) {
  for (const name of [randomUUID(), randomUUID()]) {
    write(session.root, { [name]: 'new\n' });
    await session.objection('true');
    await eventually(async () =>
      (await project.get('changes')).changes.some(({ paths }) => paths.includes(name)),
    );
  }
}

/** Runs a command whose text does not say what it writes. */
async function runScript(session, files) {
  const tool = session.tool.shell('npm run format');
  expect(await session.fire('edit', tool)).toBeUndefined();
  write(session.root, files);
  return session.afterTool(tool);
}

describe("a session's watcher", () => {
  it('tells both agents of a conflict once, whatever made the change, and blocks nothing', async () => {
    const { project, left, right } = await wired();
    const sessions = [await left.session(), await right.session('codex')];
    left.setLine(5, 'left');
    right.setLine(5, 'right');
    const [toLeft, toRight] = await Promise.all(sessions.map(nextNews));
    expect(toLeft).toContain(
      `conflict with those of right (branch right): ${FILE} line 5" ${ADVICE.conflict}`,
    );
    expect(toRight).toContain('conflict with those of left (branch left)');
    expect((await project.inbox('left', { status: 'open' })).messages).toEqual([]);

    left.setLine(6, 'more').commit();
    expect(await sessions[0].edit(FILE)).toBeUndefined();
    for (const session of sessions) await untilLooked(project, session);
    for (const session of sessions) expect(await session.afterTool()).toBeUndefined();
  });

  it("names the function from the reader's own copy, and sends neither that nor any code", async () => {
    const { bench, traffic } = await overheard(service);
    const { scene, left, right } = await twoCheckouts(service, { clients: 'claude', bench });
    write(scene.root, {
      'pay.ts': 'export function secretRefund(sum) {\n  return secretRate * sum;\n}\n',
    });
    scene.commitAll();
    for (const each of [left, right]) {
      each.git('merge', 'main');
      each.setLine(2, `  return secret_${each.branch};`, 'pay.ts').commit();
    }
    await right.changes();
    expect(await nextNews(await left.session())).toMatch(/pay.ts line 2.*secretRefund/);
    expect(traffic()).toContain('pay.ts');
    expect(traffic()).not.toContain('secret');
  });

  it("tells its person when its token may not replace the checkout's report", async () => {
    const guarded = await startService({ ADMIN_TOKEN: 'admin' });
    const bench = new Workbench(guarded.url, { AGENT_MAIL_TOKEN: 'admin' });
    const { left, project } = await twoCheckouts(guarded, { clients: 'claude', bench });
    await left.setLine(5, 'earlier').changes(['--as', 'peer']);
    bench.env.AGENT_MAIL_TOKEN = (await project.post('tokens', { agent_name: 'left' })).token;
    const session = await left.session();
    const remark = await eventually(async () => (await session.fire('prompt'))?.systemMessage);
    expect(remark).toMatch(/not foreseen.*is peer's.*changes --drop/);
    expect((await project.get('changes')).changes).toMatchObject([{ agent_name: 'peer' }]);
    await session.fire('end');
  });

  it("mentions another's changes elsewhere in a file once, before the first edit", async () => {
    const { left, right } = await wired();
    await left.setLine(5, 'left').changes();
    const session = await right.session();
    const mention = await eventually(() => session.edit(FILE));
    expect(mention).toEqual({
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        additionalContext: expect.stringContaining(
          `"${FILE}" also has unmerged changes by a person (branch "left")`,
        ),
      },
    });
    expect([await session.edit(FILE), await session.edit('lock.json')]).toEqual([
      undefined,
      undefined,
    ]);
  });

  it('tells an agent that the target has changed its lines', async () => {
    const { scene, left, right } = await wired();
    const session = await right.setLine(5, 'right').session();
    scene.git('merge', left.setLine(5, 'left').commit().branch);
    expect(await nextNews(session)).toContain(
      `main has changed lines that you are changing: ${FILE} line 5`,
    );
  });

  it('tells an agent and the holder that its command changed a reserved file', async () => {
    const { project, left } = await wired();
    await project.reserve('peer', [FILE, 'lock.json']);
    // The person's own edit is not the agent's doing.
    left.setLine(1, 'by hand', 'lock.json');
    const session = await left.session();
    await untilReported(project, 1);
    await runScript(session, { [FILE]: 'formatted\n', 'free.ts': 'new\n' });
    expect(await nextNews(session)).toContain(`You changed what peer has reserved: ${FILE}"`);

    await runScript(session, { [FILE]: 'formatted again\n' });
    await untilLooked(project, session);
    expect((await project.inbox('peer')).messages).toMatchObject([
      { subject: `left on branch left changed what you have reserved: ${FILE}` },
    ]);
    expect(read(left.root, FILE)).toBe('formatted again\n');
  });

  it('tells of a write by a tool that it does not know, and of none beside one that only reads', async () => {
    const { project, left } = await wired();
    await project.reserve('peer', [FILE, 'lock.json']);
    const session = await left.session();
    left.setLine(1, 'by hand', 'lock.json');
    await session.afterTool();
    await untilLooked(project, session);
    expect(await project.subjects('peer')).toEqual([]);

    left.setLine(5, 'through MCP');
    await session.afterTool({ tool_name: 'mcp__filesystem__write_file' });
    expect(await nextNews(session)).toMatch(/You changed what peer has reserved: .*订单/);
  });

  it('tells of an edit that was made while its hook could not ask, and of no other', async () => {
    const { project, left } = await wired();
    const session = await left.session();
    const edit = async (file, env = {}) => {
      const { env: own } = session;
      await Object.assign(session, { env: { ...own, ...env } }).edit(file);
      left.setLine(5, 'left', file);
      await Object.assign(session, { env: own }).afterTool(session.tool.edit(left.root, file));
    };
    await project.reserve('peer', FILE);
    await edit(FILE, { AGENT_MAIL_URL: `http://127.0.0.1:${await freePort()}` });
    expect(await nextNews(session)).toContain(`You changed what peer has reserved: ${FILE}"`);

    await edit('lock.json');
    await project.reserve('peer', 'lock.json');
    await untilLooked(project, session);
    expect(await project.subjects('peer')).toHaveLength(1);
  });

  it('tells of an edit that no hook has allowed, as when the client ended that hook', async () => {
    const { project, left } = await wired();
    await project.reserve('peer', FILE);
    const session = await left.session();
    expect(await session.edit('lock.json')).toBeUndefined();

    left.setLine(5, 'left');
    await session.afterTool(session.tool.edit(left.root, FILE));
    expect(await nextNews(session)).toContain(`You changed what peer has reserved: ${FILE}"`);
  });

  it('goes by who held a file when it was written', async () => {
    const { project, left } = await wired();
    await project.reserve('peer', FILE);
    const session = await left.session();
    const tool = session.tool.shell('npm run format');
    await session.fire('edit', tool);
    write(session.root, { [FILE]: 'formatted\n', 'lock.json': 'installed\n' });
    await sleep(1000);
    await project.post('files/release', { agent_name: 'peer' });
    await project.reserve('peer', 'lock.json');
    await session.afterTool(tool);
    expect(await nextNews(session)).toContain(`You changed what peer has reserved: ${FILE}"`);
    expect(await project.subjects('peer')).toEqual([
      `left on branch left changed what you have reserved: ${FILE}`,
    ]);
  });

  it('tells of an overwrite on a new branch, and of a file that reports ignore', async () => {
    const { project, left } = await wired({ ignore_changes: ['lock.json'] });
    await project.reserve('peer', 'lock.json');
    const session = await left.setLine(1, 'mine').session();
    await untilReported(project, 1);
    left.git('switch', '--create', 'fix');
    await runScript(session, { 'lock.json': 'installed\n' });
    expect(await nextNews(session)).toContain('changed what peer has reserved: lock.json');
  });

  it("reports a subagent's own worktree too", async () => {
    const { project, left, right } = await wired();
    const session = await left.setLine(20, 'lead').session();
    right.setLine(5, 'helper');
    await session.afterTool({ agent_id: 'helper', cwd: right.root });
    await untilReported(project, 2);
    const { changes } = await project.get('changes');
    expect(changes.map(({ agent_name, branch }) => `${agent_name} ${branch}`).sort()).toEqual([
      'left left',
      'left right',
    ]);
  });

  it('reports the last edit of a session, and then leaves', async () => {
    const { project, left } = await wired();
    const session = await left.session();
    await Promise.all([session.afterTool(), session.afterTool(), session.fire('prompt')]);
    await eventually(() => session.watchers().length === 1);
    left.setLine(5, 'left');
    await session.fire('end');
    await eventually(() => session.watchers().length === 0);
    expect((await project.get('changes')).changes).toMatchObject([
      { agent_name: 'left', paths: [FILE] },
    ]);
    expect((await project.get('agents/left')).agent.status).toBe('ended');
  });

  it('is replaced by the next hook when it has died', async () => {
    const { project, left } = await wired();
    const session = await left.session();
    process.kill(await eventually(() => session.watchers()[0]), 'SIGKILL');
    left.setLine(5, 'left');
    await eventually(async () => {
      await session.afterTool();
      return (await project.get('changes')).changes.length === 1;
    });
    expect(session.watchers()).toHaveLength(1);
  });

  it('tells the person once that it cannot report', async () => {
    const { project, left } = await wired({ target_branch: 'develop' });
    const session = await left.session();
    const { systemMessage } = await eventually(() => session.fire('prompt'));
    expect(systemMessage).toContain(
      'conflicts are not foreseen. The target branch "develop" is not',
    );
    // A second fault shows that the watcher has looked again, and so met the first again.
    write(left.root, {
      '.agent-mail.json': JSON.stringify({
        repo: project.path,
        target_branch: 'develop',
        wake: 'nope',
      }),
    });
    const later = await eventually(() => session.fire('prompt'));
    expect(later.systemMessage).toMatch(/^agent-mail: wake in .agent-mail.json must be [^\n]*$/);
    await session.fire('end');
    await eventually(() => session.watchers().length === 0);
    expect((await session.fire('start', { source: 'resume' })).systemMessage).toBeUndefined();
  });
});
