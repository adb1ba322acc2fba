import {
  Client as Client2,
  StreamableHTTPClientTransport as Http2,
} from '@modelcontextprotocol/client';
import { StdioClientTransport as Stdio2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ToolSession } from '../cli/coding-tools.js';
import { Workbench } from '../cli/workbench.js';
import { eventually, freePort, tempFolder } from '../support/processes.js';
import { BIN, startService } from '../support/service.js';

const TOOL_NAMES = `start_session end_session list_agents send_message reply_message get_inbox
  get_message ack_message search_messages get_thread get_thread_summary reserve_files release_files
  renew_files handoff_files force_release_files list_reservations list_changes mark_read
  unpin_message create_task plan_tasks update_task claim_task finish_task list_tasks`.split(/\s+/);

const SDKS = {
  '1.x': { Client: Client1, Http: Http1, Stdio: Stdio1 },
  '2.x': { Client: Client2, Http: Http2, Stdio: Stdio2 },
  '2.x, negotiating': {
    Client: Client2,
    Http: Http2,
    Stdio: Stdio2,
    options: { versionNegotiation: { mode: 'auto' } },
  },
};

const services = {};
const clients = [];
beforeAll(async () => {
  [services.without, services.with] = await Promise.all([
    startService(),
    startService({ ADMIN_TOKEN: 'an-admin-token-that-is-long-enough' }),
  ]);
});
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

async function connect(sdk, transportName, { url, token }, cwd, env = new Workbench(url).env) {
  const { Client, Http, Stdio, options } = SDKS[sdk];
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const transport =
    transportName === 'HTTP'
      ? new Http(new URL('/mcp', url), { requestInit: { headers } })
      : new Stdio({
          command: process.execPath,
          args: [BIN, 'mcp'],
          cwd,
          env: { ...env, AGENT_MAIL_TOKEN: token ?? '' },
        });
  const client = new Client({ name: 'test', version: '1' }, options);
  clients.push(client);
  await client.connect(transport);
  return client;
}

const answerOf = async (client, name, input = {}) =>
  (await client.callTool({ name, arguments: input })).structuredContent;

describe.each(Object.keys(SDKS))('the %s client', (sdk) => {
  test.each([
    ['HTTP', 'without'],
    ['HTTP', 'with'],
    ['stdio', 'without'],
    ['stdio', 'with'],
  ])('works over %s, %s a token', async (transport, access) => {
    const service = services[access];
    const root = new Workbench(service.url).repository();
    const project = service.in(root);
    const client = await connect(sdk, transport, service, root);
    const named = transport === 'HTTP' ? { project_path: root } : {};
    const call = (name, input) => client.callTool({ name, arguments: { ...named, ...input } });

    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual(TOOL_NAMES.toSorted());
    for (const { inputSchema } of tools) {
      expect(inputSchema.required.includes('project_path')).toBe(transport === 'HTTP');
      expect(JSON.stringify(inputSchema)).not.toMatch(/"(anyOf|oneOf|allOf|\$ref)"/);
    }
    expect(client.getInstructions().split('\n')[0].length).toBeLessThanOrEqual(512);

    await call('start_session', { agent_name: '小明' });
    await project.post('session/start', { agent_name: 'bob' });
    const waiting = call('get_inbox', { agent_name: '小明', wait: 9999, wait_for_previous: true });
    const { id } = await project.send('bob', ['小明'], { thread_id: 'a/b#1' });
    const { structuredContent, content } = await waiting;
    expect(structuredContent).toEqual({ ...(await project.inbox('小明')), timed_out: false });
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    expect((await call('get_thread', { id: 'a/b#1' })).structuredContent.messages[0].id).toBe(id);

    await project.reserve('bob', ['src/**']);
    expect(await call('reserve_files', { agent_name: '小明', paths: 'src/a.ts' })).toMatchObject({
      isError: true,
      structuredContent: { code: 'reservation_conflict', conflicts: [{ path: 'src/a.ts' }] },
    });
  });

  test.each(['HTTP', 'stdio'])(
    'gets a protocol error for an unknown tool, over %s',
    async (transport) => {
      const client = await connect(sdk, transport, services.without, tempFolder());
      await expect(client.callTool({ name: 'reserve_file', arguments: {} })).rejects.toMatchObject({
        code: -32602,
        message: expect.stringContaining('"reserve_files"'),
      });
    },
  );

  test("cancels its own wait over HTTP, and not another client's of the same number", async () => {
    const project = await services.without.newProject('holder', 'leaver', 'stayer');
    await project.reserve('holder', 'a.ts');
    const waiters = async () => (await project.get('files/waiters')).waiters.length;
    const wait = async (agent_name, signal) => {
      const client = await connect(sdk, 'HTTP', services.without);
      const input = { project_path: project.path, agent_name, paths: ['a.ts'], wait: 50 };
      const options = sdk === '1.x' ? [undefined, { signal }] : [{ signal }];
      return client.callTool({ name: 'reserve_files', arguments: input }, ...options);
    };
    const cancel = new AbortController();
    const leaving = wait('leaver', cancel.signal);
    await eventually(waiters);
    const staying = wait('stayer');
    await eventually(async () => (await waiters()) === 2);
    cancel.abort();
    await expect(leaving).rejects.toThrow();
    await eventually(async () => (await waiters()) === 1);
    await project.release('holder');
    await staying;
    expect(await project.reservations()).toEqual(['stayer a.ts']);
  });

  test('is refused when it lacks the token', async () => {
    const anonymous = services.with.withToken(undefined);
    await expect(connect(sdk, 'HTTP', anonymous)).rejects.toThrow(/401|unauthorized/i);
    const client = await connect(sdk, 'stdio', anonymous, tempFolder());
    expect((await answerOf(client, 'list_agents', { project_path: '/a' })).code).toBe(
      'unauthorized',
    );
  });
});

test.each([
  ['{"jsonrpc": "2.0", "id": 1,', -32700],
  ['', -32700],
  ['null', -32600],
  ['{"id": 1}', -32600],
])('the body %j gets the JSON-RPC error %i', async (body, code) => {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  expect(await services.without.fetch('/mcp', { method: 'POST', headers, body })).toMatchObject({
    status: 400,
    body: { jsonrpc: '2.0', error: { code } },
  });
});

describe('over stdio', () => {
  test("a nameless start resumes the hook's agent, whose cancelled wait takes nothing", async () => {
    const service = services.without;
    const bench = new Workbench(service.url);
    const root = bench.repository();
    await bench.ok(root, 'init claude');
    const session = new ToolSession(bench, 'claude', root);
    await session.start();
    const client = await connect('1.x', 'stdio', service, root, {
      ...bench.env,
      ...session.shellEnv,
    });
    expect((await answerOf(client, 'start_session')).agent.agent_name).toBe(session.name);

    const project = service.in(root);
    await project.post('session/start', { agent_name: 'bob' });
    await project.reserve('bob', ['a.ts']);
    const waiters = async () => (await project.get('files/waiters')).waiters.length;
    const cancel = new AbortController();
    const input = { agent_name: session.name, paths: [`${root}/a.ts`], wait: 50 };
    const waiting = client.callTool({ name: 'reserve_files', arguments: input }, undefined, {
      signal: cancel.signal,
    });
    await eventually(waiters);
    cancel.abort();
    await expect(waiting).rejects.toThrow();
    await eventually(async () => (await waiters()) === 0);
  });

  test('with the service down the tools are listed, and a call says what to do', async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const client = await connect('2.x', 'stdio', { url }, new Workbench(url).repository());
    expect((await client.listTools()).tools).toHaveLength(TOOL_NAMES.length);
    expect(await answerOf(client, 'list_agents')).toMatchObject({
      code: 'unavailable',
      hint: expect.stringContaining('agent-mail serve'),
    });
    expect((await answerOf(client, 'get_message')).detail).toBe('id is required.');
    expect((await answerOf(client, 'get_inbox')).hint).toBe('start_session gives you a name.');
  });
});
