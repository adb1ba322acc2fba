import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Scene } from './scene.js';
import { read } from './workbench.js';

const service = sharedService();

test('watch --exec gets each message to a name on stdin, in order, and outlives a failure', async () => {
  const { bench, root, project } = new Scene(service);
  await project.post('session/start', { agent_name: 'peer' });
  const command =
    'read -r line; printf "%s\\n" "$line" >> got; case $line in *Fails*) exit 3; esac';
  const watch = bench.launch(root, ['watch', '--to', 'Human', '--exec', command]);
  await eventually(() => watch.stderr.includes('Watching'));
  const hostile = '"; touch ran; $(touch ran) `touch ran`';
  const sent = [await project.send('peer', 'human', { subject: 'Fails', body_md: hostile })];
  await project.send('peer', 'other');
  sent.push(await project.send('peer', 'other', { cc: 'HUMAN', subject: `中文 ${hostile}` }));
  const lines = () => (existsSync(join(root, 'got')) ? read(root, 'got').trim().split('\n') : []);
  await eventually(() => lines().length === 2);
  await watch.stop();
  expect(lines().map((line) => JSON.parse(line))).toMatchObject(sent);
  expect(existsSync(join(root, 'ran'))).toBe(false);
  expect(watch.stderr).toMatch(/Nothing has been sent to Human.*message 1\. It exited with 3/s);
});

test('an interrupted watch says where to go on, and that misses nothing', async () => {
  const { bench, root, project } = new Scene(service);
  await project.post('session/start', { agent_name: 'peer' });
  const words = (end) => ['watch', '--to', 'peer', '--exec', `read -r line; echo "$line"; ${end}`];
  const first = bench.launch(root, words('case $line in *Two*) kill -INT $PPID; esac'));
  await eventually(() => first.stderr.includes('Watching'));
  for (const subject of ['One', 'Two', 'Three']) await project.send('peer', 'peer', { subject });
  await first.exited;
  const [, after] = /--after (\d+)/.exec(first.stderr);
  const second = bench.launch(root, [...words(''), '--after', after]);
  await eventually(() => second.stdout.includes('Three'));
  await second.stop();
  expect(first.stdout).toMatch(/One.*Two/s);
  expect(second.stdout).not.toContain('One');
});

test.each([
  'watch --attention --to human',
  'watch --to=',
  'watch --to human --exec=',
  'watch --to human --type task.created',
])('%s is wrong usage', async (words) => {
  const { bench, root } = new Scene(service);
  expect(await bench.cli(root, words)).toMatchObject({ code: 2 });
});

test('a denied edit and a stopped commit are listed among the refusals, unless a person made it', async () => {
  const scene = await Scene.wired(service, 'claude');
  const session = await scene.started();
  const refusals = async () => (await scene.project.get('files/refusals')).refusals;
  const [{ agent_name }] = (await scene.project.get('agents')).agents.filter(
    (agent) => agent.agent_name !== 'peer',
  );
  const refusal = { agent_name, path: 'src/held.ts', holder: 'peer', is_blocked: true };
  await session.edit('src/held.ts');
  expect(await refusals()).toMatchObject([{ ...refusal, kind: 'edit' }]);
  await scene.bench.commit(scene.root, 'src/held.ts');
  expect(await refusals()).toMatchObject([{ kind: 'edit' }]);
  await session.commit('src/held.ts');
  expect(await refusals()).toMatchObject([{ ...refusal, kind: 'commit' }]);
});
