// Stands where a coding client's process would: hooks, commands and the MCP server are its children.
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';

const [server, ...args] = process.argv.slice(2);
if (server) spawn(server, args, { stdio: 'inherit' });

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, command, input, env }) => {
  const child = spawn('sh', ['-c', command], { env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, code] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((resolve) => child.on('close', resolve)),
  ]);
  process.send({ id, code, stdout, stderr });
});
