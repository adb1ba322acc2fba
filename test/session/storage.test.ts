import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../cli/coding-tools.js';
import { heldBy, Scene } from '../cli/scene.js';
import { snapshot } from '../cli/workbench.js';
import { eventually, freePort, range } from '../support/processes.js';
import { sharedService } from '../support/service.js';

let scene;
let cache;
beforeEach(async () => {
  scene = await Scene.wired(sharedService(), 'claude');
  cache = join(scene.bench.home, '.cache/agent-mail');
});

test('fifty parallel hooks brief the agent once, announce each message once, and lose no name', async () => {
  const { project } = scene.withProcesses();
  const session = scene.session('claude', { AGENT_MAIL_AGENT: 'me' });
  const moments = ['start', ...range(49).map((at) => (at % 4 === 0 ? 'prompt' : 'afterTool'))];
  const briefings = await Promise.all(
    moments.map((moment) => session.context(moment, { tool_name: 'Read' })),
  );
  expect(briefings.filter(Boolean)).toEqual([expect.stringContaining('as the agent me.')]);
  await eventually(() => session.watchers().length === 1);

  const names = range(25).map((at) => `helper-${at}`);
  for (const agent_name of names) {
    await project.post('session/start', { agent_name });
    await project.reserve(agent_name, `${agent_name}.ts`);
  }
  for (const subject of ['One', 'Two']) await project.send('peer', 'me', { subject });
  const reserved = (agent_name) => ({
    tool_name: 'mcp__agent-mail__reserve_files',
    tool_input: { agent_name },
  });
  const texts = await Promise.all(
    names.flatMap((name) => [
      session.afterTool(reserved(name)),
      session.afterTool({ agent_id: name }),
    ]),
  );
  expect(
    texts
      .join()
      .match(/"One"|"Two"/g)
      .sort(),
  ).toEqual(['"One"', '"Two"']);
  expect(texts.filter((text) => text?.includes('you work for the agent me'))).toHaveLength(25);
  await session.fire('end');
  expect(await project.reservations()).toEqual(['peer src/held.ts']);
});

test('a start reads only the last few of the sessions that have gone, and still tells what they left', async () => {
  let last;
  for (const at of range(40)) {
    last = await scene.started('claude', { AGENT_MAIL_AGENT: `old-${at}` });
    await last.fire('end');
  }
  await scene.project.send('peer', last.name);
  const session = scene.session();
  expect(await session.start()).toContain('old-39 worked in this checkout and has gone');
  const journals = new Set(session.opened.filter((file) => file.endsWith('journal.jsonl')));
  expect(journals.size).toBeGreaterThan(3);
  expect(journals.size).toBeLessThanOrEqual(12);
});

test('a session that is resumed after many others is found by its neighbours again', async () => {
  const first = await scene.started('claude', { AGENT_MAIL_AGENT: 'first' });
  await first.fire('end');
  for (let count = 0; count < 12; count++) await (await scene.started()).fire('end');
  await first.start('resume');
  await (await scene.started('claude', { AGENT_MAIL_AGENT: 'second' })).edit('src/free.ts');
  expect(await first.edit('src/free.ts')).toEqual(
    TOOLS.claude.denial(heldBy('second', 'src/free.ts')),
  );
});

test('a watcher forgets the sessions that have been silent for a week', async () => {
  for (let count = 0; count < 2; count++) await (await scene.started()).fire('end');
  const folders = () => readdirSync(join(cache, 'sessions'));
  const [old, recent] = folders();
  for (const [folder, days] of [
    [old, 8],
    [recent, 6],
  ]) {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(join(cache, 'sessions', folder, 'journal.jsonl'), then, then);
  }
  const session = await scene.withProcesses().started();
  await eventually(() => !folders().includes(old));
  expect(folders()).toContain(recent);
  await session.fire('end');
});

test("nothing that is stored has a prompt's or a command's words", async () => {
  const session = await scene.started();
  const secret = 'sk0123456789secret';
  await session.fire('prompt', { prompt: secret });
  for (const command of [`echo ${secret} | agent-mail redact`, `curl -u ${secret}`]) {
    await session.objection(command);
    await session.afterTool({ ...session.tool.shell(command), tool_response: secret });
  }
  expect(JSON.stringify(snapshot(cache))).toContain(session.name);
  expect(JSON.stringify(snapshot(cache))).not.toContain(secret);
});

test('a lapse that was told is not told again days later, and its end is', async () => {
  const session = await scene.started();
  session.env.AGENT_MAIL_URL = `http://127.0.0.1:${await freePort()}`;
  expect(await session.afterTool()).toContain('are not checked');
  session.aheadMs = 3 * 86_400_000;
  expect(await session.afterTool()).toBeUndefined();
  delete session.env.AGENT_MAIL_URL;
  expect(await session.afterTool()).toContain('checked again');
});
