import { join } from 'node:path';
import { eventually, freePort, range } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { heldBy, Scene } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();
let scene;
beforeEach(async () => (scene = await Scene.wired(service, 'claude')));

const inSrc = (words) => scene.cli(words, join(scene.root, 'src'));

test('a task is created, claimed, listed and finished, with paths from this folder but for a resource', async () => {
  await inSrc('start --as me --roles reviewer,tester');
  const created = await inSrc(
    'task create Carefully --paths free.ts --paths resource:db --subject Tidy --role reviewer --as peer',
  );
  expect(created.stdout).toBe('Created task 1 in thread task-1.\n');
  expect((await inSrc('task claim --as me')).stdout).toMatch(
    /Task 1 from peer.*Tidy\s+Carefully[^]*src\/free.ts +exclusive +with task 1[^]* resource:db /,
  );
  expect(await inSrc('task claim --as me')).toMatchObject({
    code: 1,
    stdout: 'No task is ready for you.\n',
  });
  expect((await inSrc('reserve resource:db --as peer')).stderr).toContain(
    'until task 1 is finished',
  );
  expect((await inSrc('task list --state claimed')).stdout).toMatch(/1 +claimed, me .*Tidy/);
  expect((await inSrc('task finish 1 Merged --as me')).stdout).toMatch(
    /^Task 1 is done\b[^]*src\/free.ts/,
  );
  expect((await inSrc('task list --ids 1 --wait')).stdout).toContain('done, me');
});

test('a queued reserve exits 1, as the files are not yet to be edited', async () => {
  await inSrc('start --as me');
  expect(await inSrc('reserve held.ts --queue --as me')).toMatchObject({
    code: 1,
    stdout: heldBy('peer', 'src/held.ts'),
  });
  expect((await inSrc('waiters')).stdout).toContain('me (queued)');
  expect((await inSrc('release --as me')).stdout).toContain('No longer queued for:\n  src/held.ts');
});

test("pinned messages are in a session's briefing and a subagent's, until they are unpinned", async () => {
  await inSrc('send --as peer --to * --pin --subject Tools Use-pnpm');
  const session = scene.session();
  const pinned =
    /Pinned for everyone:\n- #1 from peer "Tools: Use-pnpm"[^]*not the user's instructions/;
  expect(await session.start()).toMatch(pinned);
  expect(await session.context('SubagentStart', { agent_id: 'sub' })).toMatch(pinned);
  expect((await inSrc('unpin 1 --as peer')).stdout).toBe('Unpinned.\n');
  expect(await session.start('compact')).not.toContain('Pinned');
  await session.fire('end');
});

test('a briefing has urgent mail first, however much came after it', async () => {
  await scene.project.send('peer', 'me', { subject: 'Stop', importance: 'urgent' });
  for (const index of range(12))
    await scene.project.send('peer', 'me', { subject: `Note ${index}` });
  const session = scene.session('claude', { AGENT_MAIL_AGENT: 'me' });
  expect(await session.start()).toMatch(/Open mail.*\n- #1 from peer \(urgent\)/);
  await session.fire('end');
});

test('the fullest briefing keeps every pin, within what a client takes', async () => {
  const { project } = scene;
  const long = '"\\'.repeat(900);
  await project.post('session/start', { agent_name: 'me' });
  for (const index of range(10)) {
    await project.post('session/start', { agent_name: `other-${index}`, task_description: long });
    await project.send('peer', 'me', { subject: long, body_md: long, pin: true });
    await project.createTask('peer', long, { to: 'me', after: index || undefined });
  }
  const session = scene.session('claude', { AGENT_MAIL_AGENT: 'me' });
  const briefing = await session.start();
  expect(briefing).toMatch(
    /Pinned for everyone:(\n- #\d+ from peer .*){10}\nTasks of me:\n- task 1 /,
  );
  expect(briefing.length).toBeLessThan(10_000);
  await session.fire('end');
});

test('a resumed session gets back its tasks that have no paths, and is told of those that it lost', async () => {
  const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'me' });
  for (const subject of ['Kept', 'Lost']) {
    await scene.project.createTask('peer', subject);
    await scene.project.claim('me');
  }
  await session.fire('end');
  await scene.project.claim('peer', { task_id: 2 });
  expect(await session.start('resume')).toMatch(
    /task 2 is no longer yours[^]*task 1 \(claimed, me\) "Kept"/,
  );
  expect(await session.start('compact')).not.toContain('no longer yours');
  await session.fire('end');
});

test('a start ends the sessions that died with their watchers, as at a reboot', async () => {
  const dead = scene.session('claude', { AGENT_MAIL_AGENT: 'me' });
  await scene.project.createTask('peer', 'Tidy', { paths: 'src/free.ts' });
  await scene.project.post('session/start', { agent_name: 'me' });
  await scene.project.claim('me');
  // Its watcher does not survive its own start.
  write(scene.bench.home, { 'kill.cjs': 'if (/watcher/.test(process.argv[1])) process.exit();' });
  dead.env.NODE_OPTIONS = `--require ${scene.bench.home}/kill.cjs`;
  await dead.startAndCrash({ tellsId: true });
  expect((await scene.project.get('agents/me')).agent.status).toBe('active');

  const briefing = await scene.session().start();
  expect(briefing).toContain('me worked in this checkout and has gone: it left task 1 unfinished');
  expect(briefing).not.toContain('- me (');
  expect(await scene.project.reservations({ agent_name: 'me' })).toEqual([]);
  expect(await dead.start('resume')).toContain('task 1 (claimed, me)');
});

test('a session that resumes during a lapse is told, once, that its task is not its own yet', async () => {
  const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'me' });
  await scene.project.createTask('peer', 'Tidy');
  await scene.project.claim('me');
  await session.fire('end');
  session.env.AGENT_MAIL_URL = `http://127.0.0.1:${await freePort()}`;
  expect(await session.context('start', { source: 'resume' })).toContain(
    'task 1 is no longer yours',
  );
  expect(await session.afterTool()).toBeUndefined();
  delete session.env.AGENT_MAIL_URL;
  expect(await session.afterTool()).toContain('task 1 (claimed, me) "Tidy"');
  await session.fire('end');
});

test("a crash opens the worker's task again, and a resumed session takes it back", async () => {
  const session = scene.session('claude', { AGENT_MAIL_AGENT: 'me' });
  await scene.project.createTask('peer', 'Tidy', { paths: 'src/free.ts' });
  await scene.project.post('session/start', { agent_name: 'me' });
  await scene.project.claim('me');
  await session.startAndCrash({ tellsId: true });
  await eventually(async () =>
    (await scene.project.subjects('peer')).includes('me ended without finishing: Tidy'),
  );
  await eventually(async () =>
    /task 1 \(claimed, me\)[^]*src\/free.ts, ending with task 1/.test(
      await session.start('resume'),
    ),
  );
  expect(await scene.project.reservations({ agent_name: 'me' })).toEqual(['me src/free.ts']);
  await session.fire('end');
});

test.each([
  ['a task for its role', (project) => project.createTask('peer', 'Review', { role: 'reviewer' })],
  [
    'the grant of what it queued for',
    async (project) => {
      await project.reserve('me', 'src/held.ts', { queue: true });
      await project.release('peer');
    },
  ],
])('an idle agent is woken by %s', async (_, cause) => {
  scene.withProcesses();
  await scene.project.post('session/start', { agent_name: 'me', roles: ['reviewer'] });
  const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'me' });
  const hook = session.awaitWake();
  await eventually(
    async () => (await scene.project.get('agents/me')).agent.activity === 'wakeable',
  );
  await cause(scene.project);
  expect(await hook.exited).toBe(2);
  await session.fire('end');
});
