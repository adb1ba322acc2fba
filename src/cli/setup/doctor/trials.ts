import { spawn, spawnSync, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { oneLine } from '../../../common/plain-text.js';
import { STOPPED } from '../../../wording/denials.js';
import { objectOf } from '../../clients/tool-input.js';
import { PROBE } from '../../system/environment.js';
import { shellLine } from '../launcher.js';

const TIMEOUT_MS = 30_000;

/** Each trial gives what went wrong, if anything did. */
export type Fault = string | undefined;

const options = (cwd: string): SpawnOptionsWithoutStdio => ({
  cwd,
  env: { ...process.env, [PROBE]: '1' },
  timeout: TIMEOUT_MS,
});

const gist = (output: string): string => oneLine(output, 200) || 'it said nothing';

/** Runs a hook's command as its client would. The hook says which project it would act in. */
export function tryHook(line: string, event: string, cwd: string, project: string): Fault {
  const input = JSON.stringify({ hook_event_name: event, session_id: 'doctor', cwd });
  const command = process.platform === 'win32' ? line.replace(/; exit 0$/, '') : line;
  const { stdout, stderr } = spawnSync(command, {
    ...options(cwd),
    shell: true,
    input,
    encoding: 'utf8',
  });
  const found = objectOf(stdout).project;
  if (found === undefined) return `Its hook \`${line}\` does not answer: ${gist(stderr)}.`;
  return found === project
    ? undefined
    : `Its hooks act in ${JSON.stringify(found)}, and not in this project.`;
}

/** Starts an MCP server, and asks for its tools. */
export async function tryServer(words: string[], cwd: string): Promise<Fault> {
  const server = spawn(shellLine(words), { ...options(cwd), shell: true });
  let stderr = '';
  server.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const closed = once(server, 'close');
  const ask = (message: object): boolean =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  server.stdin.on('error', () => {});
  const clientInfo = { name: 'agent-mail doctor', version: '1' };
  ask({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
  });
  let hasTools = false;
  for await (const line of createInterface({ input: server.stdout })) {
    if (objectOf(line).id !== 1) {
      hasTools = line.includes('"reserve_files"');
      break;
    }
    ask({ method: 'notifications/initialized' });
    ask({ id: 2, method: 'tools/list' });
  }
  server.stdin.end();
  server.stdout.resume();
  await closed;
  return hasTools
    ? undefined
    : `Its MCP server \`${shellLine(words)}\` offers no tools: ${gist(stderr)}.`;
}

/** Runs the guard's own lines, and none of the checks around them. */
export function tryGuard(script: string, root: string): Fault {
  const { status, stderr } = spawnSync('git', ['-c', `alias.try=!${script}`, 'try'], {
    ...options(root),
    encoding: 'utf8',
  });
  return status === 1 && stderr.includes(STOPPED)
    ? undefined
    : `It would stop no commit: ${gist(stderr)}`;
}
