import { join } from 'node:path';
import { run } from '../support/processes.js';
import { startService } from '../support/service.js';
import { Scene } from './scene.js';
import { read, write } from './workbench.js';

/** As `opencode run` ends: it disposes of its plugins while they still handle the last event. */
const HOST = `
  import { AgentMail } from './plugin.mjs';
  const say = () => plugin['chat.message']({ sessionID: 'one' }, { parts: [{ text: 'Go on' }] });
  const client = { session: { get: async () => ({}), promptAsync: say } };
  const plugin = await AgentMail({ client, directory: process.cwd() });
  await say();
  const idle = plugin.event({ event: { type: 'session.idle', properties: { sessionID: 'one' } } });
  await Promise.all([idle, plugin.dispose()]);
  await say();
`;

it('leaves the session ended, whatever comes while opencode exits', async () => {
  const scene = await Scene.wired(await startService(), 'opencode');
  const { bench, root, project } = scene;
  write(root, { 'plugin.mjs': read(root, '.opencode/plugins/agent-mail.js'), 'host.mjs': HOST });
  const env = { AGENT_MAIL_AGENT: 'worker' };
  const host = await run('node', [join(root, 'host.mjs'), 'run'], bench.options(root, { env }));
  expect(host).toMatchObject({ code: 0, stderr: '' });
  expect((await project.get('agents/worker')).agent.status).toBe('ended');
});
