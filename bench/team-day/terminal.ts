import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { TOOLS } from '../../test/cli/coding-tools.js';
import { read, write } from '../../test/cli/workbench.js';
import { sleep } from '../../test/support/processes.js';
import { ClientProcess } from './client-process.js';

const MOMENTS = ['start', 'beforeTool', 'afterTool', 'stop', 'end', 'prompt'];
const fromJson = (file) => (root) => JSON.parse(read(root, file)).mcpServers;

const CLIENTS = {
  claude: {
    servers: fromJson('.mcp.json'),
    prefix: 'mcp__agent-mail__',
    hookVariables: (pid) => ({ CLAUDE_PID: pid, CLAUDE_CODE_ENTRYPOINT: 'cli' }),
    clear: { reason: 'clear', source: 'clear' },
    canWake: true,
  },
  codex: {
    servers: (root) => parse(read(root, '.codex/config.toml')).mcp_servers,
    prefix: 'mcp__agent_mail__',
    meta: (threadId) => ({ threadId }),
    clear: { source: 'clear' },
    canWake: true,
  },
  gemini: {
    servers: fromJson('.gemini/settings.json'),
    prefix: 'mcp_agent-mail_',
    timeoutUnitMs: 1,
    clear: { reason: 'clear', source: 'clear', dropsContext: true },
  },
  copilot: {
    servers: fromJson('.mcp.json'),
    prefix: 'agent-mail-',
    clear: { reason: 'user_exit', source: 'new' },
  },
};

/** Takes the place of `codex queue --thread <id> --message <text>`. */
export const CODEX_QUEUE =
  '#!/bin/sh\nprintf %s "$5" > "$HOME/draft-$3" && mv "$HOME/draft-$3" "$HOME/queued-$3"\n';

function replyOf(stdout) {
  const lines = stdout.split('\n').filter(Boolean);
  const answer = Object.assign({}, ...lines.map((line) => JSON.parse(line)));
  const all = { ...answer, ...answer.hookSpecificOutput };
  return {
    context: all.additionalContext,
    refusal: all.permissionDecisionReason ?? all.reason,
    input: all.updatedInput ?? all.tool_input ?? all.modifiedArgs,
  };
}

/** A coding client without its model. It runs what `init` wrote, and `hear` gets all that agent-mail says. */
export class Terminal {
  wakes = [];

  constructor(client, bench, root, hear) {
    Object.assign(this, { client, bench, root, hear, ...CLIENTS[client], tool: TOOLS[client] });
    this.isWired = existsSync(join(root, this.tool.file));
  }

  async open({ resumes = false } = {}) {
    const server = this.isWired ? this.servers(this.root)['agent-mail'] : undefined;
    this.process = await ClientProcess.start(this.client, this.bench, this.root, server);
    if (!resumes) this.id = randomUUID();
    await this.hook('start', { source: resumes ? 'resume' : 'startup' });
  }

  async clearContext() {
    const { reason, source, dropsContext } = this.clear;
    if (reason) await this.hook('end', { reason });
    this.id = randomUUID();
    await this.hook('start', { source }, dropsContext ? () => {} : this.hear);
  }

  async exit() {
    await this.hook('end', { reason: 'exit' });
    await this.process.kill();
  }

  prompt(prompt) {
    return this.hook('prompt', { prompt });
  }

  /** Ends the turn. Gives whether a hook kept it going. */
  async stop(wasKeptGoing) {
    return Boolean((await this.hook('stop', { stop_hook_active: wasKeptGoing })).refusal);
  }

  /** Sits at the prompt. Gives whether mail has started a turn by then. */
  async isWokenBefore(deadline) {
    const queued = `queued-${this.id}`;
    for (; Date.now() < deadline; await sleep(200)) {
      if (existsSync(join(this.bench.home, queued))) {
        this.wakes.push(read(this.bench.home, queued));
        rmSync(join(this.bench.home, queued));
      }
      if (this.wakes.length === 0) continue;
      const text = this.wakes.splice(0).join('\n');
      this.hear(text);
      await this.prompt(text);
      return true;
    }
    return false;
  }

  /** An MCP tool. */
  call(name, tool_input = {}) {
    return this.use({ tool_name: this.prefix + name, tool_input }, async (input) => {
      const request = { name, arguments: input, _meta: this.meta?.(this.id) };
      const { content, isError } = await this.process.mcp.callTool(request, undefined, {
        timeout: 300_000,
      });
      this.hear(content[0].text);
      return { text: content[0].text, isError };
    });
  }

  shell(command) {
    return this.use(this.tool.shell(command), async () => {
      const outcome = await this.process.run(command, { env: this.tool.shellVariables(this.id) });
      const [guards] = /^agent-mail: .*/ms.exec(outcome.stderr) ?? [];
      if (guards) this.hear(guards);
      return outcome;
    });
  }

  edit(path, text) {
    return this.use(this.tool.edit(this.root, path), () => {
      write(this.root, { [path]: text });
      return { code: 0 };
    });
  }

  /** Gives nothing if a hook denies it. */
  async use(tool, act) {
    const fields = { ...tool, tool_use_id: randomUUID() };
    const { refusal, input } = await this.hook('beforeTool', fields);
    if (refusal) return undefined;
    const outcome = { ...(await act(input ?? tool.tool_input)), doneAt: Date.now() };
    await this.hook('afterTool', { ...fields, tool_input: input ?? tool.tool_input });
    return outcome;
  }

  async hook(moment, fields, hear = this.hear) {
    if (!this.isWired) return {};
    const event = this.tool.events[MOMENTS.indexOf(moment)];
    const entries = JSON.parse(read(this.root, this.tool.file))
      .hooks[event].filter(
        ({ matcher }) => !matcher || new RegExp(`^(${matcher})$`).test(fields.tool_name),
      )
      .flatMap((group) => group.hooks ?? group);
    const payload = { ...this.tool.common(this.id, this.root), hook_event_name: event, ...fields };
    const env = this.hookVariables?.(this.process.child.pid);
    const run = ({ command }) => this.process.run(command, { input: JSON.stringify(payload), env });
    for (const entry of entries.filter(({ asyncRewake }) => asyncRewake))
      void run(entry).then(({ code, stderr }) => code === 2 && this.wakes.push(stderr));
    const entry = entries.find(({ asyncRewake }) => !asyncRewake);
    if (!entry) return {};
    const deadline = Date.now() + entry.timeout * (this.timeoutUnitMs ?? 1000);
    const { stdout } = await run(entry);
    // The client would have gone on without it.
    const reply = Date.now() > deadline ? {} : replyOf(stdout);
    for (const text of [reply.context, reply.refusal]) if (text) hear(text);
    return reply;
  }
}
