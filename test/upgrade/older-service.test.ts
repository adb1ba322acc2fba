import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { heldBy, Scene } from '../cli/scene.js';
import { Client } from '../support/client.js';
import { sharedService } from '../support/service.js';

/** Calls itself 1.1.0, lacks a route and a field, and passes the rest on to today's service. */
async function answerAsOlder(request) {
  const body = (await text(request)) || undefined;
  if (request.url.startsWith('/api/tasks'))
    return [404, { code: 'unknown_route', detail: 'No route.' }];
  if (body?.includes('"turn_scope"'))
    return [400, { code: 'invalid_request', detail: 'No field.' }];
  const answer = await sharedService().fetch(request.url, { method: request.method, body });
  return [
    answer.status,
    JSON.parse(answer.text, (key, value) => (key === 'version' ? '1.1.0' : value)),
  ];
}

let server, scene;
beforeAll(async () => {
  server = createServer(async (request, response) => {
    const [status, answer] = await answerAsOlder(request).catch(() => [503, {}]);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scene = await Scene.wired(new Client(`http://127.0.0.1:${server.address().port}`), 'claude');
});
afterAll(() => server.close().closeAllConnections());

const OLDER = expect.stringMatching(
  /version 1\.1\.0, older than this agent-mail .*`agent-mail up`/,
);

describe('with an older service', () => {
  it('init, status and doctor say so', async () => {
    for (const words of ['init', 'status'])
      expect(await scene.cli(words)).toMatchObject({ code: 0, stderr: OLDER });
    expect((await scene.cli('doctor')).stdout).toEqual(OLDER);
  });

  it('hooks tell the agent and its person once, and still name, announce and deny', async () => {
    const [session] = [await scene.started(), await scene.started()];
    expect(await session.fire('start', { source: 'compact' })).toMatchObject({
      systemMessage: OLDER,
      hookSpecificOutput: { additionalContext: OLDER },
    });
    await scene.project.send('peer', session.name, { subject: 'News' });
    expect(await session.afterTool()).toMatch(/^(?![^]*older)[^]*News/);
    expect(await session.objection('echo > src/held.ts')).toEqual(heldBy('peer', 'src/held.ts'));
    expect((await session.commit('src/held.ts')).code).toBe(1);
    expect(await session.edit('src/free.ts')).toBeUndefined();
  });

  it('a command that needs what it lacks says so, and any other works', async () => {
    expect(await scene.cli('reserve Makefile --as peer')).toMatchObject({ code: 0, stderr: '' });
    for (const words of ['task list', 'reserve a.ts --turn-scope project'])
      expect(await scene.cli(`${words} --as peer`)).toMatchObject({ code: 1, stderr: OLDER });
  });
});

test("a service of this release is not blamed for a caller's mistake", async () => {
  const own = await Scene.wired(sharedService(), 'claude');
  const { code, stderr } = await own.cli('reserve a.ts --ttl 0 --as peer');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^(?![^]*older)[^]*ttl_seconds/)]);
});
