import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, sleep, tempFolder } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { sharedService } from '../support/service.js';
import { addProgram, liveSession, standIn } from './other-machines.js';
import { heldBy, Scene } from './scene.js';
import { read, write } from './workbench.js';

const service = sharedService();

const agentOf = async ({ project }, name) => (await project.get(`agents/${name}`)).agent;
const untilAgent = (scene, name, facts) =>
  eventually(async () =>
    expect.objectContaining(facts).asymmetricMatch(await agentOf(scene, name)),
  );
const untilReported = ({ project }, path) =>
  eventually(async () =>
    (await project.get('changes')).changes.some(({ paths }) => paths.includes(path)),
  );

describe.each(['darwin', 'linux'])('on %s', (platform) => {
  it("a new host name neither exposes a neighbour's work nor hides its crash", async () => {
    const scene = await Scene.wired(service, 'claude');
    const change = standIn(scene, { platform, host: 'laptop.local' });
    const [one, two] = [await liveSession(scene, 'one'), await liveSession(scene, 'two')];
    await scene.project.reserve('one', 'src/free.ts');
    write(scene.root, { 'src/free.ts': 'An hour of work' });

    change({ host: 'laptop.office.example' });
    expect(await two.objection('git reset --hard')).toEqual(heldBy('one', 'src/free.ts'));
    await one.client.stop();
    await untilAgent(scene, 'one', { status: 'ended' });
    expect(existsSync(join(scene.bench.home, '.cache/agent-mail/sessions'))).toBe(true);
    await two.client.stop();
  });
});

describe('on a Mac whose sandbox forbids ps', () => {
  it('no live session ends, and an idle one hardly asks', async () => {
    const scene = await Scene.wired(service, 'claude gemini');
    const change = standIn(scene, { platform: 'darwin' });
    const one = await liveSession(scene, 'one');
    await untilAgent(scene, 'one', { activity: 'at_prompt' });
    change({ 'ps-runs': '' });
    await sleep(2000);
    expect(read(scene.bench.env.STAND_IN, 'ps-runs').length).toBeLessThan(2);

    const sandboxed = await scene.started('gemini', { FORBIDS_PS: '1' });
    // A minute on, the watcher asks again.
    change({ 'ps-runs': '', 'forbids-ps': 'yes', 'ahead-ms': '70000' });
    await eventually(() => read(scene.bench.env.STAND_IN, 'ps-runs'));
    write(scene.root, { 'later.ts': '' });
    await one.afterTool();
    await untilReported(scene, 'later.ts');
    expect(await agentOf(scene, 'one')).toMatchObject({ status: 'active' });
    await Promise.all([one.client.stop(), sandboxed.fire('end')]);
  });

  it('a client that tells its id still ends with its process', async () => {
    const scene = await Scene.wired(service, 'claude');
    standIn(scene, { platform: 'darwin', 'forbids-ps': 'yes' });
    await (await liveSession(scene, 'one')).client.stop();
    await untilAgent(scene, 'one', { status: 'ended' });
    expect((await scene.project.get('agents', { live: true })).agents).toHaveLength(1);
  });
});

describe('a checkout', () => {
  const idIn = async ({ bench }, root, words = '') =>
    (await bench.json(root, `start --as ann${words}`)).agent.checkout_id;

  it('keeps its id when it moves, and gives none to a copy or a worktree', async () => {
    const scene = await Scene.wired(service, 'claude');
    const [copy, moved, worktree] = ['a', 'b', 'c'].map((name) => join(tempFolder(), name));
    const id = await idIn(scene, scene.root);
    cpSync(scene.root, copy, { recursive: true });
    scene.git('worktree', 'add', worktree);
    const others = [await idIn(scene, copy), await idIn(scene, worktree)];
    expect(new Set([id, ...others, undefined]).size).toBe(4);
    renameSync(scene.root, moved);
    expect(await idIn(scene, moved)).toBe(id);
    expect(await idIn(scene, moved, ' --host elsewhere')).toBeUndefined();
    expect(await agentOf(scene, 'ann')).not.toHaveProperty('checkout_id');
  });

  it("is not another machine's that has the same name and folder", async () => {
    const scene = await Scene.wired(service, 'claude');
    const { host, checkout } = (await scene.bench.json(scene.root, 'start --as peer')).agent;
    write(scene.root, { 'src/held.ts': 'Scribbles' });
    const session = await scene.started();
    expect(await session.objection('git reset --hard')).toBeDefined();
    const twin = { agent_name: 'peer', host, checkout, checkout_id: 'f'.repeat(16) };
    await scene.project.post('session/start', twin);
    expect(await session.objection('git reset --hard')).toBeUndefined();
  });
});

describe('the watcher', () => {
  it('goes on at once after a sleep in the middle of a look', async () => {
    const scene = await Scene.wired(service, 'claude');
    standIn(scene, {});
    const folder = scene.bench.env.STAND_IN;
    const night = `if [ -e ${folder}/tired ]; then printf 28800000 >${folder}/ahead-ms; fi`;
    addProgram(
      scene,
      'git',
      `case "$*" in *diff*) ${night};; esac\nexec ${findProgram('git')} "$@"`,
    );
    const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'one' });
    await session.fire('prompt');
    await untilAgent(scene, 'one', { activity: 'working' });

    write(folder, { tired: '' });
    await eventually(() => existsSync(join(folder, 'ahead-ms')));
    write(scene.root, { 'morning.ts': '' });
    await untilReported(scene, 'morning.ts');
    expect(await agentOf(scene, 'one')).toMatchObject({ activity: 'working' });
    await session.fire('end');
  });

  it('goes on after the clock was set back', async () => {
    const scene = await Scene.wired(service, 'claude');
    const change = standIn(scene, { 'ahead-ms': '3600000' });
    const session = await scene.started('claude', { AGENT_MAIL_AGENT: 'one' });
    const run = async (files) => {
      await session.fire('edit', session.tool.shell('make'));
      write(scene.root, files);
      await session.afterTool(session.tool.shell('make'));
    };
    await run({ 'before.ts': '' });
    await untilReported(scene, 'before.ts');

    change({ 'ahead-ms': '0' });
    await run({ 'src/held.ts': 'Overwritten' });
    const { messages } = await scene.project.get('mail/inbox', { agent_name: 'peer', wait: 30 });
    expect(messages[0].subject).toContain('changed what you have reserved: src/held.ts');
    await session.fire('end');
  });
});

test.each([
  ['CODEX_SANDBOX_NETWORK_DISABLED', 'network_access = true'],
  ['SANDBOX_RUNTIME', 'sandbox.excludedCommands'],
])('under %s a command blames the sandbox, and says what to allow', async (marker, remedy) => {
  const scene = new Scene(service);
  const env = { [marker]: '1', AGENT_MAIL_URL: `http://127.0.0.1:${await freePort()}` };
  const { code, stderr } = await scene.bench.cli(scene.root, 'agents', { env });
  expect(code).toBe(3);
  expect(stderr).toContain(remedy);
  expect(stderr).not.toContain('agent-mail up');
});

test('on a Node that lacks what it needs, the command says which would do', async () => {
  const { bench, root } = new Scene(service);
  write(bench.home, { 'old.cjs': 'delete process.getBuiltinModule;' });
  const env = { NODE_OPTIONS: `--require ${bench.home}/old.cjs` };
  expect(await bench.cli(root, 'hook claude', { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^agent-mail needs Node 20 from 20.19.*\n$/),
  });
});
