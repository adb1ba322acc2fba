import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client as McpClient } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Scene } from '../cli/scene.js';
import { Client } from '../support/client.js';
import { OPERATIONS } from '../support/operations.js';
import { BIN, startService } from '../support/service.js';

/** The first release's operations, with their fields. */
const FIELDS = JSON.parse(readFileSync('test/fixtures/fields-v1.json', 'utf8'));
const LATER_MEMBERS = ['pinned', 'tasks', 'open_questions', 'host', 'checkout', 'branch'];

function olderDocument({ paths, ...rest }) {
  for (const methods of Object.values(paths)) {
    for (const [method, { operationId, requestBody }] of Object.entries(methods)) {
      const { properties = {} } = requestBody?.content['application/json']?.schema ?? {};
      if (!FIELDS[operationId]) delete methods[method];
      else
        for (const field in properties)
          if (!FIELDS[operationId].includes(field)) delete properties[field];
    }
  }
  return { paths, ...rest };
}

/** Refuses what the first release did, in its words, and passes the rest on to today's service. */
async function answerAsFirstRelease(service, request) {
  const { pathname, searchParams } = new URL(request.url, service.url);
  if (pathname === '/openapi.json')
    return [200, olderDocument((await service.fetch(pathname)).body)];
  const body = (await text(request)) || undefined;
  const { name } = OPERATIONS.findLast(
    ({ method, path }) =>
      method === request.method && new RegExp(`^${path.replace(/:\w+/, '[^/]+')}$`).test(pathname),
  );
  if (!FIELDS[name]) return [404, { code: 'unknown_route', detail: 'There is no route.' }];
  const errors = [...searchParams.keys(), ...Object.keys(JSON.parse(body ?? '{}'))]
    .filter((field) => !FIELDS[name].includes(field))
    .map((field) => ({ field, detail: `${field} is not a known field` }));
  if (errors.length > 0)
    return [400, { code: 'invalid_request', detail: errors[0].detail, errors }];
  const answer = await service.fetch(request.url, { method: request.method, body });
  const older = (key, value) =>
    key === 'version' ? '1.0.0' : LATER_MEMBERS.includes(key) ? undefined : value;
  return [answer.status, JSON.parse(answer.text, older)];
}

let server, scene;
beforeAll(async () => {
  const service = await startService();
  server = createServer(async (request, response) => {
    const [status, answer] = await answerAsFirstRelease(service, request).catch(() => [503, {}]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scene = await Scene.wired(new Client(`http://127.0.0.1:${server.address().port}`), 'claude');
});
afterAll(() => server.close().closeAllConnections());

const OLDER = expect.stringContaining('is older than this agent-mail');

describe("with the first release's service", () => {
  it('init, status and doctor say so', async () => {
    for (const words of ['init', 'status'])
      expect(await scene.cli(words)).toMatchObject({ code: 0, stderr: OLDER });
    expect((await scene.cli('doctor')).stdout).toEqual(OLDER);
  });

  it('hooks say so once, and still name, announce and deny', async () => {
    const [session, neighbour] = [scene.session(), scene.session()];
    expect(await session.start()).toEqual(OLDER);
    await scene.project.send('peer', session.name, { subject: 'News' });
    expect(await session.afterTool()).toMatch(/^(?![^]*older)[^]*News/);
    expect(await session.objection('git checkout -- src/held.ts; echo > src/held.ts')).toContain(
      'held by peer',
    );
    expect((await session.commit('src/held.ts')).code).toBe(1);
    await neighbour.start();
    expect(await session.edit('src/free.ts')).toBeUndefined();
    expect(JSON.stringify(await neighbour.edit('src/free.ts'))).toContain(
      `held by ${session.name}`,
    );
    expect(await session.context('SubagentStart', { agent_id: 'sub', agent_type: 'x' })).toContain(
      session.name,
    );
  });

  it('commands do what it has, and name what it lacks', async () => {
    for (const words of [
      'start',
      'reserve Makefile',
      'check a.ts',
      'send --to peer --subject Hi',
      'summary 1',
      'agents',
    ])
      expect([words, (await scene.cli(`${words} --as api`)).code]).toEqual([words, 0]);
    for (const [words, lacking] of [
      ['task list', 'list_tasks'],
      ['reserve src/held.ts --queue', 'queue in reserve_files'],
    ])
      expect(await scene.cli(`${words} --as api`)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(new RegExp(`is older .* has no ${lacking}\\.\\nUpgrade`)),
      });
  });

  it('MCP offers only its tools and fields', async () => {
    const client = new McpClient({ name: 'test', version: '1' });
    const [args, cwd, { env }] = [[BIN, 'mcp', '--brief'], scene.root, scene.bench];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
    const { tools } = await client.listTools();
    const answers = [];
    for (const name of ['start_session', 'list_agents'])
      answers.push(await client.callTool({ name, arguments: {} }));
    await client.close();
    expect(tools.filter(({ name }) => !FIELDS[name])).toEqual([]);
    const { properties } = tools.find(({ name }) => name === 'reserve_files').inputSchema;
    expect([Boolean(properties.wait), Boolean(properties.queue)]).toEqual([true, false]);
    expect(answers.map(({ content }) => content[0].text)).toEqual([
      OLDER,
      expect.stringContaining('peer'),
    ]);
  });
});
