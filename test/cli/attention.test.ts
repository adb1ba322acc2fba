import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Scene } from './scene.js';
import { read } from './workbench.js';

const service = sharedService();
let scene;
beforeEach(async () => {
  scene = await Scene.wired(service, 'claude');
});

const dialogOf = (agent_name) =>
  scene.project.post('session/activity', { agent_name, activity: 'needs_person' });

it('shows what needs the person, and what has happened', async () => {
  expect((await scene.cli('attention')).stdout).toBe('Nothing needs you.\n');
  await dialogOf('peer');
  expect((await scene.cli('attention --since 8h')).stdout).toMatch(
    /^needs_person, .*: peer waits on .*\n {2}Answer it[^]*Meanwhile:\n {2}Agents started \(1\): "peer"/,
  );
});

it('runs a command for each new item, once', async () => {
  await dialogOf('peer');
  const watch = scene.bench.launch(scene.root, [
    'watch',
    '--exec',
    'read -r item; printf "%s\\n" "$item" >> rung',
  ]);
  await eventually(() => watch.stderr.includes('Watching'));
  const rung = () =>
    existsSync(join(scene.root, 'rung'))
      ? read(scene.root, 'rung')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).agent_name)
      : [];
  for (const agent_name of ['ann', 'bob']) {
    await scene.project.post('session/start', { agent_name });
    await dialogOf(agent_name);
    await eventually(() => rung().includes(agent_name));
  }
  expect([rung(), watch.stdout]).toEqual([['ann', 'bob'], expect.stringContaining('peer waits')]);
});

it("starts a person's name with their first command, unless it looks like a slip", async () => {
  expect(await scene.cli('send --as human --to peer --subject Hello Hi')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('human is new here'),
  });
  expect((await scene.cli('inbox --as visitor')).code).toBe(0);
  expect(await scene.cli('inbox --as peeer')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('peer'),
  });
  expect(
    (await scene.project.get('agents')).agents
      .map(({ agent_name, checkout }) => [agent_name, checkout])
      .sort(),
  ).toEqual([
    ['human', null],
    ['peer', null],
    ['visitor', null],
  ]);
});
