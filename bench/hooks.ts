import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cleanEnv, tempFolder } from '../test/support/processes.js';
import { BIN, startService } from '../test/support/service.js';
import { interleave, millisecondsOf } from './load.js';
import { reportRatio } from './report.js';

export async function hooks() {
  const service = await startService();
  const [cwd, home] = [tempFolder(), tempFolder()];
  const env = cleanEnv({
    AGENT_MAIL_URL: service.url,
    HOME: home,
    XDG_CACHE_HOME: home,
    XDG_CONFIG_HOME: home,
  });
  // Extra certificates slow every start of Node, which would flatter the ratio.
  delete env.NODE_EXTRA_CA_CERTS;
  const node = (args, input) =>
    execFileSync(process.execPath, args, { cwd, env, input, encoding: 'utf8', stdio: 'pipe' });
  const hook = (hook_event_name, file = '') =>
    node(
      [BIN, 'hook', 'claude'],
      JSON.stringify({
        session_id: 's',
        cwd,
        hook_event_name,
        tool_name: 'Edit',
        tool_input: { file_path: join(cwd, file) },
      }),
    );

  execFileSync('git', ['init', '--quiet'], { cwd });
  node([BIN, 'init', 'claude']);
  hook('SessionStart');
  node([BIN, 'start', '--as', 'holder']);
  node([BIN, 'reserve', 'held.ts', '--as', 'holder']);

  for (const [what, event, file, expected] of [
    ['before an edit that is allowed', 'PreToolUse', 'free.ts', /^$/],
    ['before an edit that is denied', 'PreToolUse', 'held.ts', /"deny"/],
    ['after a tool', 'PostToolUse', 'free.ts', /^$/],
  ]) {
    if (!expected.test(hook(event, file)))
      throw new Error(`The hook ${what} gave the wrong answer.`);
    const times = await interleave(
      51,
      () => millisecondsOf(() => hook(event, file)),
      () => millisecondsOf(() => node(['-e', '0'])),
    );
    reportRatio(`A hook ${what}, against \`node -e 0\``, '≤ 2.5×', times, 'ms');
  }
}
