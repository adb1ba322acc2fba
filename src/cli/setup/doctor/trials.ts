import {
  type ChildProcessWithoutNullStreams,
  type SpawnOptionsWithoutStdio,
  spawnSync,
  type SpawnSyncReturns,
} from 'node:child_process';
import spawn from 'cross-spawn';
import { createInterface } from 'node:readline';
import { oneLine } from '../../../common/plain-text.js';
import { STOPPED } from '../../../wording/denials.js';
import type { Client } from '../../clients/client.js';
import { objectOf } from '../../clients/tool-input.js';
import { PROBE } from '../../system/environment.js';
import { shellLine } from '../launcher.js';
import { invocationOf } from './hook-shells.js';

const TIMEOUT_MS = 30_000;

/** Each trial gives what went wrong, if anything did. */
export type Fault = string | undefined;

const options = (cwd: string): SpawnOptionsWithoutStdio => ({
  cwd,
  env: { ...process.env, [PROBE]: '1' },
  timeout: TIMEOUT_MS,
});

const gist = (output: string): string => oneLine(output, 200) || 'it said nothing';

function runAs(client: Client, line: string, cwd: string): SpawnSyncReturns<string> {
  const event = { hook_event_name: client.adapter.events.beforeTool, session_id: 'doctor', cwd };
  const { words, input } = invocationOf(client, line, JSON.stringify(event));
  return spawnSync(words[0]!, words.slice(1), { ...options(cwd), input, encoding: 'utf8' });
}

const REMEDY = 'Run `agent-mail init`.';
const BLOCKED_SCRIPT =
  "PowerShell's policy blocks the script agent-mail.ps1 that npm made. Delete it, and agent-mail.cmd beside it is used.";

/** Runs a hook's line as its client would. The hook says which project it would act in. */
export function tryHook(client: Client, line: string, cwd: string, project: string): Fault {
  const { stdout, stderr, error } = runAs(client, line, cwd);
  const found = objectOf(stdout).project;
  if (found === project) return undefined;
  if (found !== undefined)
    return `Its hooks act in ${JSON.stringify(found)}, and not in this project.`;
  const remedy = /PSSecurityException|execution.polic/i.test(stderr) ? BLOCKED_SCRIPT : REMEDY;
  return `Its hook \`${oneLine(line, 80)}\` does not answer: ${gist(error?.message ?? stderr).replace(/\.$/, '')}. ${remedy}`;
}

/** In a trial the command wakes at once, which its client must see as exit code 2. */
export function tryWake(client: Client, line: string, cwd: string): Fault {
  const { status } = runAs(client, line, cwd);
  if (status === 2) return undefined;
  return `Its hook \`${line}\` exits ${status} in place of 2, so mail cannot wake it. ${REMEDY}`;
}

/** Starts an MCP server, and asks for its tools. */
export async function tryServer(words: string[], cwd: string): Promise<Fault> {
  const server = spawn(words[0]!, words.slice(1), options(cwd)) as ChildProcessWithoutNullStreams;
  let stderr = '';
  server.on('error', (error) => (stderr += error.message));
  server.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const closed = new Promise((resolve) => server.on('close', resolve));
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
