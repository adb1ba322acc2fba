import { hostname } from 'node:os';
import { sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { heldBy, Scene } from './scene.js';
import { read, write } from './workbench.js';

const service = sharedService();
let scene;
beforeEach(async () => {
  scene = await Scene.wired(service, 'claude');
});

const started = (name) => scene.started('claude', { AGENT_MAIL_AGENT: name });

describe('a briefing', () => {
  const briefing = (env) => scene.session('claude', env).context('start', { source: 'startup' });
  const set = (more) =>
    write(scene.root, {
      '.agent-mail.json': JSON.stringify({
        ...JSON.parse(read(scene.root, '.agent-mail.json')),
        ...more,
      }),
    });

  it('teaches shared reservations in a checkout of its own, and exclusive ones in a shared one', async () => {
    await scene.cli('task create --subject Plan --as lead');
    const alone = await briefing();
    expect([/as shared/.test(alone), /agent-mail land/.test(alone)]).toEqual([true, false]);
    expect(await briefing()).toContain('Others work in this very checkout');
  });

  it('teaches turns and landing where they are set', async () => {
    set({ reserve_on_edit: 'always', check: 'true' });
    expect(await briefing()).toMatch(/takes turns[^]*agent-mail land/);
  });
});

it('protects a shared checkout also where the file is reserved as shared', async () => {
  const [one, two] = [await started('one'), await started('two')];
  for (const name of ['one', 'peer'])
    await scene.project.reserve(name, 'src/free.ts', { exclusive: false });
  expect(await one.edit('src/free.ts')).toBeUndefined();
  expect(await two.edit('src/free.ts')).toEqual(TOOLS.claude.denial(heldBy('one', 'src/free.ts')));
  await one.fire('stop');
  expect(await scene.project.reservations()).toEqual([
    'one src/free.ts',
    'peer src/free.ts',
    'peer src/held.ts',
  ]);
});

describe.each(['merge side', 'rebase side', 'cherry-pick side', 'merge --squash side'])(
  'a held file on which git %s has stopped',
  (command) => {
    let session;
    beforeEach(async () => {
      for (const [start, text] of [
        [['-c', 'side'], 'side\n'],
        [['main'], 'main\n'],
      ]) {
        scene.git('switch', ...start);
        write(scene.root, { 'src/held.ts': text });
        scene.git('commit', '--no-verify', '--all', '-m', text);
      }
      session = await started('me');
      expect((await scene.shell(`git ${command}`)).code).toBe(1);
    });

    it('may be resolved and committed, and is held again after that', async () => {
      expect(await session.edit('src/held.ts')).toBeUndefined();
      write(scene.root, { 'src/held.ts': 'both\n' });
      scene.git('add', '--all');
      const finish = command.startsWith('rebase') ? ' && git rebase --continue' : '';
      expect(await scene.shell(`git commit -m Both${finish}`, session.shellEnv)).toMatchObject({
        code: 0,
      });
      expect(await session.edit('src/held.ts')).toEqual(
        TOOLS.claude.denial(heldBy('peer', 'src/held.ts')),
      );
    });

    if (command === 'merge side')
      it('stays with a holder in the same checkout', async () => {
        await scene.project.post('session/start', {
          agent_name: 'peer',
          host: hostname(),
          checkout: scene.root,
        });
        expect(await session.edit('src/held.ts')).toEqual(
          TOOLS.claude.denial(heldBy('peer', 'src/held.ts')),
        );
      });
  },
);
