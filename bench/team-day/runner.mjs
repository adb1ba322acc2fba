// Stands where a coding client's process would: hooks, commands and the MCP server are its children.
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';

const [server, ...args] = process.argv.slice(2);
if (server) spawn(server, args, { stdio: 'inherit' });

// However the benchmark ends, all that this started ends with it.
process.on('disconnect', () => process.kill(0, 'SIGKILL'));
process.on('message', async ({ id, command, input, env, cwd }) => {
  const child = spawn('sh', ['-c', command], { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, code] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((resolve) => child.on('close', resolve)),
  ]);
  process.send({ id, code, stdout, stderr });
});
