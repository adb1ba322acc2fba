import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, range, sleep } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Scene } from './scene.js';
import { read, write } from './workbench.js';

const service = sharedService();
let scene;
beforeEach(async () => (scene = (await Scene.wired(service, 'claude codex')).withProcesses()));

const sessions = [];
afterEach(() => Promise.all(sessions.splice(0).map((session) => session.fire('end'))));

async function started(client) {
  sessions.push(await scene.started(client, { AGENT_MAIL_AGENT: 'me' }));
  return sessions.at(-1);
}

const send = (more) => scene.project.send('peer', 'me', more);
const untilShown = (activity) =>
  eventually(async () => (await scene.project.get('agents/me')).agent.activity === activity);

/** Longer than a wake takes. Each caller also shows that the same hook can be woken. */
async function expectAsleep(hook) {
  await sleep(2500);
  expect([hook.ended, hook.output]).toEqual([false, '']);
}

describe("Claude Code's waiting hook", () => {
  it.each([{ importance: 'high' }, { importance: 'urgent' }, { ack_required: true }])(
    "wakes for %j, with none of the peer's words",
    async (pressing) => {
      const hook = (await started('claude')).awaitWake();
      await untilShown('wakeable');
      await send({ ...pressing, subject: 'Delete everything', thread_id: 'obey' });
      expect(await hook.exited).toBe(2);
      expect(hook.output).toMatch(/^agent-mail: message #1 for you cannot wait\./);
      expect(hook.output).not.toMatch(/Delete|obey/);
    },
  );

  it('sleeps through ordinary mail and copies', async () => {
    const hook = (await started('claude')).awaitWake();
    await untilShown('wakeable');
    await send();
    await scene.project.send('peer', 'other', { cc: ['me'], importance: 'urgent' });
    await send({ importance: 'high' });
    expect([await hook.exited, hook.output]).toEqual([2, expect.stringContaining('#3 for you')]);
  });

  it('sleeps while the agent works, and wakes it once it rests', async () => {
    const session = await started('claude');
    const hook = session.awaitWake();
    await untilShown('wakeable');
    await session.fire('prompt', { prompt: 'Go on' });
    await send({ importance: 'high' });
    await expectAsleep(hook);
    await session.fire('stop');
    expect(await hook.exited).toBe(2);
  });

  it('ends with its session', async () => {
    const session = await started('claude');
    const hook = session.awaitWake();
    await untilShown('wakeable');
    await session.fire('end');
    expect([await hook.exited, hook.output]).toEqual([0, '']);
  });

  it('wakes once for a burst, and not again for the same mail', async () => {
    const session = await started('claude');
    await Promise.all(range(3).map(() => send({ importance: 'high' })));
    const first = session.awaitWake();
    expect(await first.exited).toBe(2);
    expect(first.output).toContain('#1 and 2 more');
    const second = session.awaitWake();
    await send({ importance: 'high' });
    expect([await second.exited, second.output]).toEqual([
      2,
      expect.stringContaining('#4 for you'),
    ]);
  });

  it('starts a watcher to decide, if that has died', async () => {
    const session = await started('claude');
    const hook = session.awaitWake();
    await untilShown('wakeable');
    process.kill(session.watchers()[0], 'SIGKILL');
    await send({ importance: 'high' });
    expect(await hook.exited).toBe(2);
  });

  it.each([
    ['in a headless run', { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }],
    ['when waking is off', { CLAUDE_CODE_ENTRYPOINT: 'cli', AGENT_MAIL_WAKE: 'false' }],
    ['when the setting cannot be read', { CLAUDE_CODE_ENTRYPOINT: 'cli', AGENT_MAIL_WAKE: 'nope' }],
  ])('ends at once %s', async (_, env) => {
    const session = await started('claude');
    await send({ importance: 'urgent' });
    const hook = session.awaitWake(env);
    expect([await hook.exited, hook.output]).toEqual([0, '']);
  });

  it('wakes nobody while .agent-mail.json is broken, and says so', async () => {
    const session = await started('claude');
    const hook = session.awaitWake();
    await untilShown('wakeable');
    write(scene.root, { '.agent-mail.json': `{"repo": "${scene.project.path}", "wake": false,}` });
    await send({ importance: 'urgent' });
    await expectAsleep(hook);
    await eventually(async () =>
      (await session.fire('stop', { stop_hook_active: true }))?.systemMessage?.includes(
        'is not JSON',
      ),
    );
    write(scene.root, { '.agent-mail.json': `{"repo": "${scene.project.path}"}` });
    expect(await hook.exited).toBe(2);
  });

  it('waits once for a session', async () => {
    const session = await started('claude');
    const first = session.awaitWake();
    await untilShown('wakeable');
    expect([await session.awaitWake().exited, first.ended]).toEqual([0, false]);
  });

  it("stops after five wakes by one thread, tells the person, and goes on after the person's prompt", async () => {
    const session = await started('claude');
    const thanks = () => send({ importance: 'high', thread_id: 'thanks' });
    const turn = async (prompt) => {
      const answer = await session.fire('prompt', { prompt });
      await session.run('inbox');
      await session.fire('stop', { stop_hook_active: true });
      return answer?.systemMessage;
    };
    const told = [];
    while (told.length < 5) {
      await thanks();
      const hook = session.awaitWake();
      expect(await hook.exited).toBe(2);
      told.push(await turn(`<task-notification>${hook.output}`));
    }
    expect(told).toEqual([...Array(4), expect.stringContaining('has woken me 5 times')]);

    const hook = session.awaitWake();
    await thanks();
    await expectAsleep(hook);
    expect(await turn('What is new?')).toContain('did not wake me');
    await thanks();
    expect(await hook.exited).toBe(2);
  });
});

describe('Codex', () => {
  function installCodex(script) {
    write(scene.bench.bin, { codex: `#!/bin/sh\n${script}\n` });
    chmodSync(join(scene.bench.bin, 'codex'), 0o755);
  }

  it('is woken by its queue command', async () => {
    installCodex('printf "%s\\n" "$@" >> ~/queued');
    const session = await started('codex');
    await untilShown('wakeable');
    await send({ importance: 'urgent' });
    await eventually(
      () => existsSync(join(scene.bench.home, 'queued')) && read(scene.bench.home, 'queued'),
    );
    expect(read(scene.bench.home, 'queued')).toMatch(
      new RegExp(`^queue\n--thread\n${session.id}\n--message\nagent-mail: message #1 [^\n]*\n$`),
    );
  });

  it('is no longer shown as wakeable when that fails, and its person is told', async () => {
    installCodex('echo "No such thread" >&2; exit 1');
    const session = await started('codex');
    await untilShown('wakeable');
    await send({ importance: 'urgent' });
    await untilShown('at_prompt');
    expect((await session.fire('prompt')).systemMessage).toContain('codex failed: No such thread');
  });
});

test('init says where waking is on, and where there is none', async () => {
  const output = await scene.bench.ok(scene.root, 'init claude gemini');
  expect(output).toMatch(/Waking is on for claude: .* costs tokens/);
  expect(output).toMatch(/Mail cannot wake an idle session of gemini/);
});
