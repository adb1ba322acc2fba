import { TOOLS } from './coding-tools.js';
import { sleep } from '../support/processes.js';
import { startRelay } from '../support/relay.js';
import { sharedService } from '../support/service.js';
import { heldBy, Scene, stopped } from './scene.js';

const service = sharedService();

const DENIED = TOOLS.claude.denial(heldBy('peer', 'src/held.ts'));
const relays = [];
afterEach(() => relays.splice(0).forEach((relay) => relay.close()));

/** A session with default settings, whose calls go through `ask`. */
async function sessionThrough(ask) {
  const scene = await Scene.wired(service, 'claude');
  const relay = await startRelay(service.url, () => ({ ask, answer: (_chunk, pass) => pass() }));
  relays.push(relay);
  const env = { AGENT_MAIL_URL: relay.url, AGENT_MAIL_HOOK_TIMEOUT_MS: '' };
  return { scene, session: scene.session('claude', env) };
}

test('a slow service is waited for, by a hook and by the guard', async () => {
  const { session } = await sessionThrough((_chunk, pass) => setTimeout(pass, 1500));
  expect(await session.edit('src/held.ts')).toEqual(DENIED);
  expect(await session.commit('src/held.ts')).toMatchObject(stopped('src/held.ts'));
});

test('an answer is heeded that came while the hook had no processor, for longer than it waits', async () => {
  let pause;
  const { scene, session } = await sessionThrough((_chunk, pass) => {
    pause ??= (hook.signal('SIGSTOP'), sleep(8500).then(() => hook.signal('SIGCONT')));
    pass();
  });
  const event = { ...TOOLS.claude.common('s', scene.root), hook_event_name: 'PreToolUse' };
  const input = JSON.stringify({ ...event, ...TOOLS.claude.edit(scene.root, 'src/held.ts') });
  const hook = scene.bench.launch(scene.root, 'hook claude', { env: session.env, input });
  await hook.exited;
  expect(JSON.parse(hook.stdout)).toEqual(DENIED);
});

test('a file that is known to be held is denied, though the service then falls silent', async () => {
  const { session } = await sessionThrough((chunk, pass) => /GET|denial/.test(chunk) || pass());
  expect(await session.objection('git rm src/held.ts')).toEqual(heldBy('peer', 'src/held.ts'));
});

test('a service that has used up that patience is given up on quickly, until it answers', async () => {
  let delay = Infinity;
  const { scene, session } = await sessionThrough(
    (_chunk, pass) => delay < Infinity && setTimeout(pass, delay),
  );
  const silenceOf = async (each) =>
    Number(/silent for (\d+) ms/.exec((await each.edit('src/held.ts')).systemMessage)[1]);
  expect(await silenceOf(session)).toBeGreaterThan(4000);
  expect(await silenceOf(scene.session('claude', session.env))).toBe(500);
  delay = 1000;
  const later = Object.assign(scene.session('claude', session.env), { aheadMs: 30_000 });
  expect(await later.edit('src/held.ts')).toEqual(DENIED);
  delay = 0;
  expect(await session.edit('src/held.ts')).toMatchObject(DENIED);
  delay = 1000;
  expect(await session.edit('src/held.ts')).toMatchObject(DENIED);
});
