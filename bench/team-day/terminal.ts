import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { ifPossible } from '../../src/cli/system/disk.js';
import { TOOLS } from '../../test/cli/coding-tools.js';
import { read, write } from '../../test/cli/workbench.js';
import { processesWith } from '../../test/support/processes.js';
import { ClientProcess } from './client-process.js';

const MOMENTS = ['start', 'beforeTool', 'afterTool', 'stop', 'end', 'prompt'];
const fromJson = (file) => (root) => JSON.parse(read(root, file)).mcpServers;

const CLIENTS = {
  claude: {
    servers: fromJson('.mcp.json'),
    prefix: 'mcp__agent-mail__',
    hookVariables: (pid) => ({ CLAUDE_PID: pid, CLAUDE_CODE_ENTRYPOINT: 'cli' }),
    clear: { reason: 'clear', source: 'clear' },
  },
  codex: {
    servers: (root) => parse(read(root, '.codex/config.toml')).mcp_servers,
    prefix: 'mcp__agent_mail__',
    meta: (threadId) => ({ threadId }),
    clear: { source: 'clear' },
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
  constructor(client, { bench, shell }, root, hear) {
    Object.assign(this, { client, bench, root, hear, ...CLIENTS[client], tool: TOOLS[client] });
    this.isWired = existsSync(join(root, this.tool.file));
    // Without agent-mail nothing looks at a client's process, so a machine's agents share one.
    this.process = shell;
  }

  async open({ resumes = false } = {}) {
    if (!this.isWired || this.isClosed) return;
    const server = this.servers(this.root)['agent-mail'];
    if (!resumes) this.id = randomUUID();
    // Codex names the session in each call. The others give their server what they give a shell.
    const variables = this.meta ? {} : this.tool.shellVariables(this.id);
    this.opening = ClientProcess.start(this.client, this.bench, this.root, {
      ...server,
      variables,
    });
    this.process = await this.opening;
    await this.hook('start', { source: resumes ? 'resume' : 'startup' });
  }

  async crash() {
    await (await this.opening)?.kill();
  }

  /** A watcher outlives its client, to report the crash. Its command line has the session's id. */
  async close() {
    this.isClosed = true;
    await this.crash().catch(() => {});
    for (const pid of this.id ? processesWith(this.id) : [])
      ifPossible(() => process.kill(pid, 'SIGKILL'));
  }

  async clearContext() {
    const { reason, source, dropsContext } = this.clear;
    if (reason) await this.hook('end', { reason });
    this.id = randomUUID();
    await this.hook('start', { source }, dropsContext ? () => {} : this.hear);
  }

  prompt(prompt) {
    return this.hook('prompt', { prompt });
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

  /** A command that no hook sees. */
  run(command, options) {
    return this.process.run(command, { cwd: this.root, ...options });
  }

  shell(command) {
    return this.use(this.tool.shell(command), () =>
      this.run(command, { env: this.isWired ? this.tool.shellVariables(this.id) : {} }),
    );
  }

  edit(path, text) {
    return this.use(this.tool.edit(this.root, path), () => write(this.root, { [path]: text }));
  }

  async use(tool, act) {
    const fields = { ...tool, tool_use_id: randomUUID() };
    const { refusal, input } = await this.hook('beforeTool', fields);
    // Nobody in the plan reserves exclusively.
    if (refusal) throw new Error(`A hook denied a tool: ${refusal}`);
    const outcome = await act(input ?? tool.tool_input);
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
    const entry = entries.find(({ asyncRewake }) => !asyncRewake);
    if (!entry) return {};
    const deadline = Date.now() + entry.timeout * (this.timeoutUnitMs ?? 1000);
    const { stdout } = await this.run(entry.command, { input: JSON.stringify(payload), env });
    // The client would have gone on without it.
    const reply = Date.now() > deadline ? {} : replyOf(stdout);
    for (const text of [reply.context, reply.refusal]) if (text) hear(text);
    return reply;
  }
}
