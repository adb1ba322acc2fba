import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { cleanEnv, launch, range, run, tempFolder } from '../test/support/processes.js';
import { BIN, startService } from '../test/support/service.js';
import { interleave, millisecondsOf } from './load.js';
import { report, reportRatio } from './report.js';

const EDITS = 100;
const EDITS_AT_ONCE = 20;
const SPINNERS_A_CORE = 40;
/** As clients do. */
const HOOK_TIMEOUT_MS = 10_000;

/** How many edits of a held file are not denied, while other processes fight for every core. */
async function editsLetThrough(payload, options) {
  const spinners = range(SPINNERS_A_CORE * availableParallelism()).map(() =>
    launch('bash', ['-c', 'while ((SECONDS < 600)); do :; done']),
  );
  let through = 0;
  const edit = async (session_id) => {
    const input = JSON.stringify({ ...payload, session_id });
    const limits = { input, timeout: HOOK_TIMEOUT_MS };
    const { stdout } = await run(process.execPath, [BIN, 'hook', 'claude'], {
      ...options,
      ...limits,
    });
    if (!stdout.includes('"deny"')) through++;
  };
  for (let done = 0; done < EDITS; done += EDITS_AT_ONCE)
    await Promise.all(range(EDITS_AT_ONCE).map((index) => edit(`busy-${index}`)));
  await Promise.all(spinners.map((spinner) => spinner.stop()));
  return through;
}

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
  const hook = (hook_event_name, tool) =>
    node(
      [BIN, 'hook', 'claude'],
      JSON.stringify({
        session_id: 's',
        cwd,
        hook_event_name,
        ...tool,
      }),
    );

  const edit = (file) => ({ tool_name: 'Edit', tool_input: { file_path: join(cwd, file) } });
  const shell = (command) => ({ tool_name: 'Bash', tool_input: { command } });

  execFileSync('git', ['init', '--quiet'], { cwd });
  node([BIN, 'init', 'claude']);
  execFileSync('git', ['add', '.'], { cwd });
  hook('SessionStart');
  node([BIN, 'start', '--as', 'holder']);
  node([BIN, 'reserve', 'held.ts', '--as', 'holder']);

  for (const [what, event, tool, expected] of [
    ['at the start of a session', 'SessionStart', {}, /has started/],
    ['before an edit that is allowed', 'PreToolUse', edit('free.ts'), /^$/],
    ['before an edit that is denied', 'PreToolUse', edit('held.ts'), /"deny"/],
    ['before a shell command that writes no file', 'PreToolUse', shell('npm test | tail'), /^$/],
    ['before a shell command that is denied', 'PreToolUse', shell('echo > held.ts'), /"deny"/],
    ['before `git commit`', 'PreToolUse', shell('git commit -m Free'), /^$/],
    ['after a tool', 'PostToolUse', edit('free.ts'), /^$/],
  ]) {
    if (!expected.test(hook(event, tool)))
      throw new Error(`The hook ${what} gave the wrong answer.`);
    const times = await interleave(
      51,
      () => millisecondsOf(() => hook(event, tool)),
      () => millisecondsOf(() => node(['-e', '0'])),
    );
    reportRatio(`A hook ${what}, against \`node -e 0\``, '≤ 2.5×', times, 'ms');
  }

  const held = { cwd, hook_event_name: 'PreToolUse', ...edit('held.ts') };
  const through = await editsLetThrough(held, { cwd, env });
  report('Edits of a held file that get through on a busy machine', '0', `${through} of ${EDITS}`);
}
