import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { freePort, tempFolder } from '../support/processes.js';
import { BIN, sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { heldBy, Scene } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();

const statusOf = async ({ project }, name) => (await project.get(`agents/${name}`)).agent.status;
const nameInShell = async (session) =>
  JSON.parse(await session.run('heartbeat --json')).agent.agent_name;

/** Gives a function that calls a tool of `agent-mail mcp`, started with these variables. */
async function withServer({ bench, root }, env, body) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'mcp'],
      ...bench.options(root, { env }),
    }),
  );
  try {
    await body(
      async (name, input = {}, _meta) =>
        (await client.callTool({ name, arguments: input, _meta })).structuredContent,
    );
  } finally {
    await client.close();
  }
}

describe('/clear', () => {
  /** What each client tells its hooks of the old session, and calls the start of the new one. */
  it.each([
    ['claude', 'clear', 'clear'],
    ['gemini', 'clear', 'clear'],
    ['codex', undefined, 'clear'],
    ['codex', 'other', 'clear'],
    ['copilot', 'user_exit', 'new'],
  ])(
    'keeps the name, mail and reservations in %s, after the end %s',
    async (client, reason, source) => {
      const scene = await Scene.wired(service);
      const old = await scene.started(client);
      await old.run('reserve src/free.ts --reason Halfway');
      await scene.project.send('peer', old.name, { subject: 'Finish it', ack_required: true });
      if (reason) await old.fire('end', { reason });

      const next = scene.session(client);
      const atStart = await next.context('start', { source });
      const briefing = client === 'gemini' ? await next.context('prompt') : atStart;
      expect(briefing).toMatch(
        new RegExp(`the agent ${old.name}\\.[^]*"Finish it"[^]*src/free.ts`),
      );
      expect(briefing).not.toMatch(/another session|has gone/);
      await old.fire('end', { reason: 'other' });
      expect([await nameInShell(old), await nameInShell(next)]).toEqual([old.name, old.name]);
      expect((await scene.project.get(`agents/${old.name}`)).reservations).toMatchObject([
        { reason: 'Halfway' },
      ]);
      await next.fire('end');
      expect(await statusOf(scene, old.name)).toBe('ended');
    },
  );

  it('says which files were taken while a client had reported it as an end', async () => {
    const scene = await Scene.wired(service);
    const old = await scene.started('codex');
    await old.run('reserve src/free.ts');
    await old.fire('end');
    await scene.hold('src/free.ts');
    expect(await scene.session('codex').start('clear')).toContain(
      'could not be reserved again: "src/free.ts"',
    );
  });

  it('gives a Codex terminal its name back, when another that had no session was the one cleared', async () => {
    const scene = await Scene.wired(service);
    const [first, second] = [await scene.started('codex'), scene.session('codex')];
    expect((await second.fire('start', { source: 'clear' })).systemMessage).toContain(
      `goes on as ${first.name}`,
    );
    await first.fire('prompt');
    expect(await second.afterTool()).toContain(`as the agent ${first.name}-2.`);
    expect([await nameInShell(first), await nameInShell(second)]).toEqual([
      first.name,
      `${first.name}-2`,
    ]);
  });

  it('does not guess between two Codex terminals in one checkout', async () => {
    const scene = await Scene.wired(service);
    const names = [(await scene.started('codex')).name, (await scene.started('codex')).name];
    const next = scene.session('codex');
    expect(await next.start('clear')).toMatch(new RegExp(`was one of (${names.join('|')}), `));
    expect(names).not.toContain(next.name);
  });
});

describe('a name that comes down in AGENT_MAIL_AGENT', () => {
  const AGENT_MAIL_AGENT = 'backend';

  it("is not a child session's, whose end leaves the parent working", async () => {
    const scene = await Scene.wired(service);
    const parent = await scene.started('claude', { AGENT_MAIL_AGENT });
    await parent.run('reserve src/free.ts');
    const child = await scene.started('gemini', parent.shellEnv);
    expect([child.name, await nameInShell(child)]).toEqual(['backend-2', 'backend-2']);
    expect((await child.commit('src/free.ts')).code).toBe(1);
    await child.fire('end');

    expect(await scene.project.reservations({ agent_name: 'backend' })).toHaveLength(1);
    await scene.project.send('peer', 'backend', { subject: 'Wrong branch', importance: 'urgent' });
    expect(await parent.afterTool()).toContain('Wrong branch');
    expect(await parent.fire('stop')).toMatchObject({ decision: 'block' });
  });

  it("is not a second Codex session's, in hooks or MCP, and both it and its person are told", async () => {
    const scene = await Scene.wired(service);
    await scene.started('codex', { AGENT_MAIL_AGENT });
    const second = scene.session('codex', { AGENT_MAIL_AGENT });
    expect((await second.fire('start')).systemMessage).toContain('so this one is backend-2');
    await withServer(scene, { AGENT_MAIL_AGENT }, async (call) => {
      const { agent } = await call(
        'start_session',
        {},
        { sessionId: second.id, threadId: 'unseen' },
      );
      expect(agent.agent_name).toBe('backend-2');
    });
  });

  it('is shared, with a warning, by two terminals that were each given it, until the last ends', async () => {
    const scene = await Scene.wired(service);
    const [first, second] = [
      await scene.started('claude', { AGENT_MAIL_AGENT }),
      scene.session('claude', { AGENT_MAIL_AGENT }),
    ];
    expect((await second.fire('start')).systemMessage).toContain(
      'backend is active in another session',
    );
    await second.fire('end');
    expect(await statusOf(scene, 'backend')).toBe('active');
    await first.fire('end');
    expect(await statusOf(scene, 'backend')).toBe('ended');
  });
});

describe('the MCP server', () => {
  it('follows its terminal through /clear and a change of name', async () => {
    const scene = await Scene.wired(service);
    const old = await scene.started();
    await withServer(scene, old.shellEnv, async (call) => {
      await old.fire('end', { reason: 'clear' });
      const next = scene.session();
      await next.start('clear');
      expect(await call('start_session')).toMatchObject({ agent: { agent_name: old.name } });
      await next.run('start --as renamed');
      expect((await call('reserve_files', { paths: ['a.ts'] })).reservations[0].agent_name).toBe(
        'renamed',
      );
    });
  });

  it('does not take the name that a session leaves for another agent in its checkout', async () => {
    const scene = await Scene.wired(service);
    const session = await scene.started();
    await withServer(scene, session.shellEnv, async (call) => {
      const { conventions } = await call('start_session', { agent_name: 'successor' });
      expect(conventions[0]).toContain('reserve the files as shared');
    });
  });

  it('keeps to one name without hooks, and says once that they are not running', async () => {
    const scene = await Scene.wired(service);
    await withServer(scene, { CLAUDE_CODE_SESSION_ID: 'no-hooks' }, async (call) => {
      const first = await call('start_session');
      expect(first.warnings).toMatchObject([{ code: 'hooks_not_running' }]);
      expect((await call('get_inbox')).warnings).toBeUndefined();
    });
    await withServer(scene, {}, async (call) => {
      const { agent } = await call('start_session');
      expect((await call('start_session')).agent.agent_name).toBe(agent.agent_name);
    });
  });
});

test("no tool's output changes a session's name", async () => {
  const scene = await Scene.wired(service);
  const session = await scene.started();
  const tool_response = [
    { type: 'text', text: JSON.stringify(await scene.project.get('agents/peer')) },
  ];
  await session.afterTool({ tool_name: 'mcp__agent-mail__start_session', tool_response });
  await session.afterTool({
    tool_name: 'mcp__other__start_session',
    tool_input: { agent_name: 'peer' },
  });
  expect(await nameInShell(session)).toBe(session.name);
  expect(await session.edit('src/held.ts')).toBeDefined();
});

test('a session that takes another name does not lose the task that it has claimed', async () => {
  const scene = await Scene.wired(service);
  const { project } = scene;
  const session = await scene.started();
  await project.post('tasks/create', { agent_name: 'peer', subject: 'No paths' });
  await project.post('tasks/claim', { agent_name: session.name });
  const tool_input = { agent_name: 'renamed' };
  await session.afterTool({ tool_name: 'mcp__agent-mail__start_session', tool_input });
  expect(await nameInShell(session)).toBe('renamed');
  expect((await project.get('tasks')).tasks).toMatchObject([{ state: 'claimed' }]);
});

test.each([
  ['was given it', [{ type: 'text', text: 'Any words.' }], 'renamed'],
  ['was not', { isError: true, content: [{ type: 'text', text: 'Any words.' }] }, 'first'],
])(
  'a session that asks for a name just before a lapse, and %s',
  async (_, tool_response, expected) => {
    const scene = await Scene.wired(service);
    const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'first' });
    session.env.AGENT_MAIL_URL = `http://127.0.0.1:${await freePort()}`;
    await session.afterTool({
      tool_name: 'mcp__agent-mail__start_session',
      tool_input: { agent_name: 'renamed' },
      tool_response,
    });
    const claim = { tool_name: 'mcp__agent-mail__claim_task', tool_input: {} };
    const { hookSpecificOutput } = await session.fire('edit', claim);
    expect(hookSpecificOutput.updatedInput).toEqual({ agent_name: expected });

    delete session.env.AGENT_MAIL_URL;
    await session.afterTool();
    const { agents } = await scene.project.get('agents', { session_id: session.id });
    expect(agents).toMatchObject([{ agent_name: expected }]);
    expect(await statusOf(scene, 'first')).toBe(expected === 'first' ? 'active' : 'ended');
  },
);

test('a name that was asked for in a lapse is given up if the service then refuses it', async () => {
  const scene = await Scene.wired(service);
  const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'first' });
  session.env.AGENT_MAIL_URL = `http://127.0.0.1:${await freePort()}`;
  await session.afterTool({
    tool_name: 'mcp__agent-mail__start_session',
    tool_input: { agent_name: 'not a name' },
  });
  delete session.env.AGENT_MAIL_URL;
  expect(await session.afterTool()).toContain('checked again');
  expect([await nameInShell(session), await statusOf(scene, 'first')]).toEqual(['first', 'active']);
});

test("a reserve on another agent's behalf neither opens its files nor ends it with the session", async () => {
  const scene = await Scene.wired(service);
  const session = await scene.started();
  for (const agent_id of [undefined, 'helper']) {
    await session.afterTool({
      agent_id,
      tool_name: 'mcp__agent-mail__reserve_files',
      tool_input: { agent_name: 'peer' },
    });
    expect(await session.edit('src/held.ts', { agent_id })).toBeDefined();
  }
  await session.fire('end');
  expect(await scene.project.reservations()).toEqual(['peer src/held.ts']);
});

test('hooks that cannot keep notes say so, and still check', async () => {
  const scene = await Scene.wired(service);
  write(scene.bench.home, { '.cache': '' });
  const session = scene.session();
  expect((await session.fire('start')).systemMessage).toContain('cannot write');
  expect(await session.objection('rm src/held.ts', { agent_id: 'helper' })).toEqual(
    heldBy('peer', 'src/held.ts'),
  );
});

describe('subagents', () => {
  it("are not taken for a script's caller after their own command failed or was denied", async () => {
    const scene = await Scene.wired(service);
    const session = await scene.started();
    const agent_id = 'helper';
    await session.afterTool({
      agent_id,
      tool_name: 'mcp__agent-mail__start_session',
      tool_input: { agent_name: 'helper' },
    });
    await session.objection('npm test', { agent_id });
    expect(await nameInShell(session)).toBe('helper');
    await session.fire('PostToolUseFailure', { agent_id });
    expect(await nameInShell(session)).toBe(session.name);
    await session.objection('rm src/held.ts', { agent_id });
    expect(await nameInShell(session)).toBe(session.name);
  });

  it("with names of their own are kept off each other's files, hear their own mail, and end with the session", async () => {
    const scene = await Scene.wired(service);
    const { project } = scene;
    const session = await scene.started();
    for (const name of ['left', 'right']) {
      await project.post('session/start', { agent_name: name });
      const text = (await project.tryReserve(name, `${name}.ts`)).text;
      const tool_name = 'mcp__agent-mail__reserve_files';
      await session.afterTool({
        agent_id: `id-${name}`,
        tool_name,
        tool_response: [{ type: 'text', text }],
      });
    }
    await session.run('reserve lead.ts');
    const asLeft = { agent_id: 'id-left' };
    expect([await session.edit('left.ts', asLeft), await session.edit('lead.ts', asLeft)]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await session.edit('right.ts', asLeft)).toEqual(
      TOOLS.claude.denial(heldBy('right', 'right.ts')),
    );
    await project.send('peer', ['left', session.name]);
    expect(await session.afterTool(asLeft)).toContain('new mail for left');
    expect(await session.afterTool()).toContain(`new mail for ${session.name}`);

    await session.fire('end');
    expect(await project.reservations()).toEqual(['peer src/held.ts']);
  });

  it('are known by the name that a brief start over HTTP gave them', async () => {
    const scene = await Scene.wired(service);
    const session = await scene.started('codex');
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StreamableHTTPClientTransport(new URL('/mcp?brief=true', service.url)),
    );
    const input = { project_path: scene.project.path };
    const tool_response = await client.callTool({ name: 'start_session', arguments: input });
    await client.close();
    const agent_id = 'helper';
    await session.afterTool({
      agent_id,
      tool_name: 'mcp__agent_mail__start_session',
      tool_response,
    });
    await scene.project.reserve(/^You are (\w+),/.exec(tool_response.content[0].text)[1], 'a.ts');
    expect(await session.edit('a.ts', { agent_id })).toBeUndefined();
    expect(await session.edit('a.ts', { agent_id: 'other' })).toBeDefined();
  });

  it("cannot end their session's agent, release all its files or read away its mail", async () => {
    const scene = await Scene.wired(service);
    const session = await scene.started();
    const agent_id = 'helper';
    expect(await session.context('SubagentStart', { agent_id })).toContain(
      `the agent ${session.name}`,
    );
    const before = async (tool, tool_input) =>
      (await session.fire('edit', { agent_id, tool_name: `mcp__agent-mail__${tool}`, tool_input }))
        .hookSpecificOutput;
    for (const tool of ['end_session', 'release_files', 'ack_message', 'reply_message'])
      expect(await before(tool, {})).toMatchObject({ permissionDecision: 'deny' });
    expect(await before('release_files', { paths: ['a'] })).toEqual({
      hookEventName: 'PreToolUse',
      updatedInput: { paths: ['a'], agent_name: session.name },
    });
    await session.objection('agent-mail read 1', { agent_id });
    await expect(session.run('read 1')).rejects.toThrow('whose subagent you are');
  });

  it("of Codex commit their session's files, though their shell has another thread id", async () => {
    const scene = await Scene.wired(service);
    const [session] = [await scene.started('codex'), await scene.started('codex')];
    await session.run('reserve src/free.ts');
    await session.afterTool({ agent_id: 'seen' });
    for (const CODEX_THREAD_ID of ['seen', 'unseen']) {
      const env = { CODEX_THREAD_ID, CODEX_SESSION_ID: session.id };
      expect((await scene.bench.commit(scene.root, 'src/free.ts', env)).code).toBe(0);
    }
  });
});

describe('a session that has gone', () => {
  it.each([
    ['its process has died', (session) => session.startAndCrash()],
    ['the service has ended it', (session) => session.start().then(() => session.run('end'))],
  ])('does not count in who is who, when %s', async (_how, leave) => {
    const scene = await Scene.wired(service);
    await leave(scene.session('gemini'));
    const session = await scene.started('gemini');
    expect(await nameInShell(session)).toBe(session.name);
    await session.run('reserve src/free.ts');
    expect((await scene.bench.commit(scene.root, 'src/free.ts')).code).toBe(0);
  });

  it('is described to the next one in its checkout, which can take over', async () => {
    const scene = await Scene.wired(service);
    const { project } = scene;
    const crashed = scene.session();
    await crashed.startAndCrash();
    await project.reserve(crashed.name, 'src/free.ts');
    await project.send('peer', crashed.name, { ack_required: true });
    expect((await scene.bench.commit(scene.root, 'src/free.ts')).code).toBe(1);

    const session = scene.session();
    expect(await session.start()).toContain(
      `${crashed.name} worked in this checkout and has gone: it still holds "src/free.ts"; its mail has 1 unread, 1 to acknowledge.`,
    );
    await session.run(`start --as ${crashed.name}`);
    expect(await session.afterTool()).toContain(`new mail for ${crashed.name}`);
    expect(await session.edit('src/free.ts')).toBeUndefined();
    expect(await scene.session().start()).not.toContain('has gone');
  });

  it('leaves word of the work that it finished and did not land', async () => {
    const scene = await Scene.wired(service);
    const { project } = scene;
    const crashed = scene.session();
    await crashed.startAndCrash();
    const tasks = [{ key: 'a', subject: 'Search' }, { subject: 'Forms' }, { subject: 'Tax' }];
    await project.post('tasks/plan', {
      agent_name: 'peer',
      tasks: [...tasks, { subject: 'Look', reviews: 'a' }],
    });
    for (const task_id of [1, 2, 3]) {
      await project.claim(crashed.name, { task_id });
      await project.finish(crashed.name, task_id, { branch: `work-${task_id}` });
    }
    const landed = [{ task_id: 3, branch: 'work-3', commit: null }];
    await project.post('tasks/landed', { tasks: landed, landed_in: 'a'.repeat(40) });

    const session = scene.session();
    const briefing = await session.start();
    expect(briefing).toContain('has gone: its work on task 2, 1 has not landed.');
    expect(briefing).not.toContain('Finished by you');
    expect(await session.run(`start --as ${crashed.name}`)).toContain(
      'Finished by you, and not landed:\n- task 2 "Forms": branch "work-2"\n- task 1 "Search": branch "work-1", waits for its review\n',
    );
    await session.afterTool();
    expect(await session.start('compact')).toContain('- task 2 "Forms": branch "work-2"\n');
  });
});

test('two Gemini sessions in one checkout are told apart by the command that each is running', async () => {
  const scene = await Scene.wired(service);
  const sessions = [await scene.started('gemini'), await scene.started('gemini')];
  for (const session of sessions) {
    await session.objection('agent-mail heartbeat --json');
    expect(await nameInShell(session)).toBe(session.name);
    await session.afterTool();
  }
});

test("an agent's record says where it works, and follows it", async () => {
  const scene = await Scene.wired(service);
  const session = await scene.started('claude', {}, `${scene.root}/src`);
  scene.git('switch', '-c', 'login');
  await session.afterTool();
  const { agent } = await scene.project.get(`agents/${session.name}`);
  expect(agent).toMatchObject({ host: hostname(), checkout: scene.root, branch: 'login' });
  expect((await scene.cli('agents')).stdout).toContain(`${hostname()}:${scene.root} on login`);

  session.cwd = join(tempFolder(), 'other');
  scene.git('worktree', 'add', session.cwd);
  await session.afterTool();
  expect((await scene.project.get(`agents/${session.name}`)).agent).toMatchObject({
    checkout: session.cwd,
    branch: 'other',
  });
});
