import { join } from 'node:path';
import { run } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Scene } from './scene.js';
import { read, write } from './workbench.js';

/** As opencode exits, it disposes of plugins that still handle an event. A later prompt loads them anew. */
const HOST = `
  import { setImmediate as tick } from 'node:timers/promises';
  import { AgentMail } from './plugin.mjs';
  const load = () => AgentMail({ client, directory: process.cwd() });
  const say = (to) => to['chat.message']({ sessionID: 'one' }, { parts: [{ text: 'Go on' }] });
  let disposed;
  const promptAsync = async () => disposed.then(load).then(say);
  const client = { session: { get: async () => ({}), promptAsync } };
  const plugin = await load();
  await say(plugin);
  const idle = plugin.event({ event: { type: 'session.idle', properties: { sessionID: 'one' } } });
  await tick();
  await Promise.all([idle, (disposed = plugin.dispose())]);
  await say(plugin);
`;

it.each([
  ['opencode run', ['run']],
  ['its terminal', []],
])('leaves the session ended, whatever comes while %s exits', async (_, args) => {
  const scene = await Scene.wired(sharedService(), 'opencode');
  const { bench, root, project } = scene;
  await project.post('session/start', { agent_name: 'peer' });
  await project.send('peer', 'worker', { importance: 'urgent' });
  write(root, { 'plugin.mjs': read(root, '.opencode/plugins/agent-mail.js'), 'host.mjs': HOST });
  const env = { AGENT_MAIL_AGENT: 'worker' };
  const host = await run('node', [join(root, 'host.mjs'), ...args], bench.options(root, { env }));
  expect(host).toMatchObject({ code: 0, stderr: '' });
  expect((await project.get('agents/worker')).agent.status).toBe('ended');
});
