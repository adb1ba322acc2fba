import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const SCRIPT = join(import.meta.dirname, 'runner.mjs');

const pairsOf = (variables) => Object.entries(variables).map((pair) => pair.join('='));

/** A process with a coding client's name, by which agent-mail knows it and notices its death. */
export class ClientProcess {
  answers = new Map();
  asked = 0;

  /** `server` is its MCP entry, if it has one, with the `variables` that the client gives it. */
  static async start(client, { home, env }, cwd, server) {
    const program = join(home, client);
    if (!existsSync(program)) symlinkSync(process.execPath, program);
    const started = new ClientProcess();
    const words = server
      ? ['env', ...pairsOf(server.variables), server.command, ...server.args]
      : [];
    const stdio = ['pipe', 'pipe', 'ignore', 'ipc'];
    // In a group of its own, so that a crash takes its children too.
    const child = spawn(program, [SCRIPT, ...words], { cwd, env, stdio, detached: true });
    child.on('message', ({ id, ...outcome }) => started.answers.get(id)(outcome));
    started.child = child;
    if (server) {
      started.mcp = new Client({ name: client, version: '1' });
      await started.mcp.connect(new StdioServerTransport(child.stdout, child.stdin));
    }
    return started;
  }

  run(command, options) {
    const id = this.asked++;
    // A killed process answers nothing, and its agent's script stops there.
    this.child.send({ id, command, ...options }, () => {});
    return new Promise((resolve) => this.answers.set(id, resolve));
  }

  async kill() {
    await this.mcp?.close();
    if (this.child.signalCode || this.child.exitCode !== null) return;
    process.kill(-this.child.pid, 'SIGKILL');
    await once(this.child, 'exit');
  }
}
