import { Checkout } from '../changes/checkouts.js';
import { eventually } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { heldBy, Scene } from './scene.js';

const service = sharedService();
let scene;
beforeEach(async () => {
  scene = new Scene(service);
  await scene.wireAsBefore('claude codex');
});

const started = (name, client = 'claude', env = {}) =>
  scene.started(client, { AGENT_MAIL_AGENT: name, ...env });
const held = () => scene.project.reservations();
const agentOf = async (name) => (await scene.project.get(`agents/${name}`)).agent;

describe('an edit', () => {
  it('reserves nothing while a session has its checkout to itself', async () => {
    const [one, two] = [await started('one'), await started('two')];
    await two.fire('end');
    await one.edit('src/free.ts');
    expect(await held()).toEqual([]);
  });

  it('reserves its file in a shared checkout, until the turn ends', async () => {
    const [one, two] = [await started('one'), await started('two', 'codex')];
    await one.run('reserve src/kept.ts');
    for (const path of ['src/free.ts', 'src/free.ts', 'src/kept.ts'])
      expect(await one.edit(path)).toBeUndefined();
    expect(await one.objection('echo new > src/written.ts')).toBeUndefined();
    expect(await held()).toEqual(['one src/free.ts', 'one src/kept.ts', 'one src/written.ts']);
    expect(await two.edit('src/free.ts')).toEqual(TOOLS.codex.denial(heldBy('one', 'src/free.ts')));

    await one.fire('stop');
    expect(await held()).toEqual(['one src/kept.ts']);
    expect(await two.edit('src/free.ts')).toBeUndefined();
  });

  it.each([
    ['shared', undefined, 0],
    ['always', TOOLS.claude.denial(heldBy('one', 'src/free.ts')), 1],
  ])('stops another checkout only if set to always (%s)', async (setting, answer, code) => {
    const [one] = [
      await started('one', 'claude', { AGENT_MAIL_RESERVE_ON_EDIT: setting }),
      await started('two'),
    ];
    const far = await new Checkout(scene, 'far').session();
    await one.edit('src/free.ts');
    expect(await far.edit('src/free.ts')).toEqual(answer);
    expect((await far.commit('src/free.ts')).code).toBe(code);
  });

  it('is allowed to one of two that make it at once', async () => {
    const sessions = [await started('one'), await started('two')];
    for (const path of ['a.ts', 'b.ts', 'c.ts']) {
      const answers = await Promise.all(sessions.map((session) => session.edit(path)));
      expect(answers.filter(Boolean)).toEqual([TOOLS.claude.denial(expect.stringContaining(path))]);
    }
  });

  it.each(['app/[id]/page.tsx', 'a{1,2}.ts', '*.md', '文档/说 明.md'])(
    'reserves just %s',
    async (path) => {
      const [one, two] = [await started('one'), await started('two')];
      await one.edit(path);
      expect(await two.edit(path)).toEqual(
        TOOLS.claude.denial(expect.stringContaining('held by one')),
      );
      for (const other of ['app/i/page.tsx', 'a1.ts', 'notes.md'])
        expect(await two.edit(other)).toBeUndefined();
    },
  );

  it('stays reserved when the agent then reserves it itself', async () => {
    const [one] = [await started('one'), await started('two')];
    await one.edit('src/free.ts');
    await one.run('reserve src/free.ts');
    await one.fire('stop');
    expect(await held()).toEqual(['one src/free.ts']);
  });

  it('is taken back as it was after a /clear that the client reported as an end', async () => {
    const [one] = [await started('one', 'codex'), await started('two')];
    const far = await new Checkout(scene, 'far').session();
    await one.edit('src/free.ts');
    await one.fire('end');
    const next = scene.session('codex');
    await next.start('clear');
    expect([await held(), await far.edit('src/free.ts')]).toEqual([['one src/free.ts'], undefined]);
    await next.fire('stop');
    expect(await held()).toEqual([]);
  });

  it('is known by its scope, whatever words its reason has', async () => {
    const [one] = [await started('one'), await started('two')];
    const far = await new Checkout(scene, 'far').session();
    await one.edit('src/free.ts');
    const [{ reason }] = (await scene.project.get('files/reservations')).reservations;
    await scene.project.post('admin/redact', {
      text: 'until the end of this turn',
      reason: 'Trial',
    });
    await scene.project.reserve('one', 'src/kept.ts', { reason });
    expect(await far.edit('src/free.ts')).toBeUndefined();
    expect(await far.edit('src/kept.ts')).toEqual(
      TOOLS.claude.denial(heldBy('one', 'src/kept.ts')),
    );
    await one.fire('stop');
    expect(await held()).toEqual(['one src/kept.ts']);
  });

  it('reserves always or never, by a setting', async () => {
    await (await started('one', 'claude', { AGENT_MAIL_RESERVE_ON_EDIT: 'always' })).edit('a.ts');
    await (await started('two', 'claude', { AGENT_MAIL_RESERVE_ON_EDIT: 'never' })).edit('b.ts');
    expect(await held()).toEqual(['one a.ts']);
  });
});

describe('a session', () => {
  it('keeps a reservation through a long command, and not at its prompt', async () => {
    scene.withProcesses();
    const session = await started('one');
    await session.objection('npm test');
    await eventually(async () => (await agentOf('one')).activity === 'working');
    expect(await session.run('agents')).toContain('active, working');
    await scene.project.reserve('one', 'a.ts', { ttl_seconds: 3 });
    await scene.project.post('session/start', { agent_name: 'idle' });
    await scene.project.reserve('idle', 'marker.ts', { ttl_seconds: 4 });
    await eventually(async () => !(await held()).includes('idle marker.ts'));
    expect(await held()).toEqual(['one a.ts']);
    await session.fire('stop');
    await eventually(async () => (await held()).length === 0);
    expect((await agentOf('one')).activity).toBe('at_prompt');
  });

  it('ends when its client has died, but only if that is certain', async () => {
    const sessions = [];
    for (const [name, tellsId] of [
      ['unsure', false],
      ['sure', true],
    ]) {
      await scene.project.post('session/start', { agent_name: name });
      await scene.project.reserve(name, `${name}.ts`);
      sessions.push(scene.session('claude', { AGENT_MAIL_AGENT: name }));
      await sessions.at(-1).startAndCrash({ tellsId });
    }
    await eventually(async () => (await agentOf('sure')).status === 'ended');
    await eventually(() => sessions.every((session) => session.watchers().length === 0));
    expect(await held()).toEqual(['unsure unsure.ts']);
  });
});
