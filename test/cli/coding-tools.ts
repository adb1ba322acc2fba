import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { launch, processesWith } from '../support/processes.js';
import { hookInProcess } from './hook-in-process.js';
import { read } from './workbench.js';

const context = (answer) => answer.hookSpecificOutput.additionalContext;

const claude = {
  file: '.claude/settings.json',
  program: 'claude-code',
  events: ['SessionStart', 'PreToolUse', 'PostToolUse', 'Stop', 'SessionEnd', 'UserPromptSubmit'],
  common: (id, cwd) => ({ session_id: id, cwd, transcript_path: '/transcripts/1.jsonl' }),
  edit: (cwd, path) => ({ tool_name: 'Edit', tool_input: { file_path: join(cwd, path) } }),
  shell: (command) => ({ tool_name: 'Bash', tool_input: { command } }),
  shellVariables: (id) => ({ CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id }),
  context,
  denial: (text) => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: text,
    },
  }),
  keepGoing: (reason) => ({ decision: 'block', reason }),
  keptGoing: { stop_hook_active: true },
};

/** What each tool sends and expects, written from its documentation and not from our adapters. */
export const TOOLS = {
  claude,
  codex: {
    ...claude,
    file: '.codex/hooks.json',
    program: 'codex',
    edit: (_cwd, path) => ({
      tool_name: 'apply_patch',
      tool_input: {
        command: `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch`,
      },
    }),
    shellVariables: (id) => ({ CODEX_THREAD_ID: id }),
  },
  gemini: {
    ...claude,
    file: '.gemini/settings.json',
    program: 'gemini-cli',
    events: ['SessionStart', 'BeforeTool', 'AfterTool', 'AfterAgent', 'SessionEnd', 'BeforeAgent'],
    edit: (_cwd, file_path) => ({ tool_name: 'replace', tool_input: { file_path } }),
    shell: (command) => ({ tool_name: 'run_shell_command', tool_input: { command } }),
    shellVariables: () => ({ GEMINI_CLI: '1' }),
    denial: (reason) => ({ decision: 'deny', reason }),
    keepGoing: (reason) => ({ decision: 'deny', reason }),
  },
  cursor: {
    file: '.cursor/hooks.json',
    program: 'cursor',
    events: ['sessionStart', 'preToolUse', 'postToolUse', 'stop', 'sessionEnd'],
    common: (id, cwd) => ({
      conversation_id: id,
      cursor_version: '3.0.0',
      cwd: '',
      workspace_roots: [cwd],
    }),
    edit: (cwd, path) => ({ tool_name: 'Write', tool_input: { file_path: join(cwd, path) } }),
    shell: (command) => ({ tool_name: 'Shell', tool_input: { command } }),
    shellVariables: (id) => ({ CURSOR_AGENT: '1', CURSOR_CONVERSATION_ID: id }),
    context: (answer) => answer.additional_context,
    denial: (text) => ({ permission: 'deny', agent_message: text, user_message: text }),
    keepGoing: (followup_message) => ({ followup_message }),
    keptGoing: { loop_count: 1 },
  },
  copilot: {
    ...claude,
    file: '.github/hooks/agent-mail.json',
    program: 'copilot-cli',
    common: (id, cwd) => ({ session_id: id, cwd, timestamp: new Date().toISOString() }),
    edit: (cwd, path) => ({ tool_name: 'Edit', tool_input: { path: join(cwd, path) } }),
    shellVariables: (id) => ({ COPILOT_CLI: '1', COPILOT_AGENT_SESSION_ID: id }),
    context: (answer) => answer.additionalContext,
    denial: (text) => ({ permissionDecision: 'deny', permissionDecisionReason: text }),
  },
  vscode: {
    ...claude,
    file: '.github/hooks/agent-mail-vscode.json',
    program: 'vscode',
    hasNoEnd: true,
    common: (id, cwd) => ({ ...claude.common(id, cwd), timestamp: new Date().toISOString() }),
    edit: (cwd, path) => ({
      tool_name: 'multi_replace_string_in_file',
      tool_input: { replacements: [{ filePath: join(cwd, path) }] },
    }),
    shell: (command) => ({ tool_name: 'run_in_terminal', tool_input: { command } }),
    // It tells its terminals nothing.
    shellVariables: (id) => ({ AGENT_MAIL_SESSION_ID: id }),
    keepGoing: (reason) => ({
      hookSpecificOutput: { hookEventName: 'Stop', decision: 'block', reason },
    }),
  },
};

const MOMENTS = ['start', 'edit', 'afterTool', 'stop', 'end', 'prompt'];

/** A session of a coding tool. It runs the hooks that `init` wrote: in this process, unless its bench says otherwise. */
export class ToolSession {
  id = randomUUID();
  /** How far its clock is ahead, for hooks that run in this process. */
  aheadMs = 0;

  constructor(bench, client, cwd, env = {}) {
    Object.assign(this, { bench, cwd, root: cwd, env, tool: TOOLS[client] });
  }

  /** The variables of a command that the agent runs. */
  get shellEnv() {
    return { ...this.env, ...this.tool.shellVariables(this.id) };
  }

  /** Gives the answer, if there is one, and keeps the warnings in `stderr`. */
  async fire(moment, fields = {}) {
    const event = this.tool.events[MOMENTS.indexOf(moment)] ?? moment;
    const entry = JSON.parse(read(this.root, this.tool.file)).hooks[event].find(
      ({ matcher }) => !matcher || new RegExp(`^(${matcher})$`).test(fields.tool_name),
    );
    const payload = { ...this.tool.common(this.id, this.cwd), hook_event_name: event, ...fields };
    const { command } = entry.hooks?.[0] ?? entry;
    const { code, stdout, stderr, opened } = await this.runHook(command, JSON.stringify(payload));
    if (code !== 0) throw new Error(`The hook exited ${code}: ${stderr}`);
    Object.assign(this, { stderr, opened });
    return stdout === '' ? undefined : JSON.parse(stdout);
  }

  runHook(HOOK, input) {
    const { bench, cwd, env, through, aheadMs } = this;
    if (through || bench.hooksAsProcesses)
      return bench.shell(cwd, `${through ?? 'sh -c '}"$HOOK"`, { env: { ...env, HOOK }, input });
    const [, client, user, allowTools] = / hook (\w+)( --user)?( --allow-tools)?/.exec(HOOK);
    const flags = { user: Boolean(user), allowTools: Boolean(allowTools) };
    return hookInProcess(client, flags, { ...bench.options(cwd, { env, input }), aheadMs });
  }

  async context(moment, fields) {
    const answer = await this.fire(moment, fields);
    return answer && this.tool.context(answer);
  }

  async start(source = 'startup') {
    const briefing = await this.context('start', { source });
    this.name = /as the agent (\S+)\. /.exec(briefing)[1];
    return briefing;
  }

  edit(path, fields) {
    return this.fire('edit', { ...this.tool.edit(this.cwd, path), ...fields });
  }

  /** Why the hook denies a shell command, if it does. */
  async objection(command, fields) {
    const answer = await this.fire('edit', { ...this.tool.shell(command), ...fields });
    return (
      answer?.reason ??
      answer?.agent_message ??
      (answer?.hookSpecificOutput ?? answer)?.permissionDecisionReason
    );
  }

  /** Starts in a client process that then dies, as in a crash. Claude Code tells its hooks its id. */
  async startAndCrash({ tellsId = false } = {}) {
    const { through } = this;
    const telling = tellsId ? 'process.env.CLAUDE_PID = process.pid; ' : '';
    this.through = `node -e "${telling}require('child_process').spawnSync('sh', ['-c', process.argv[1]], { stdio: 'inherit' })" `;
    await this.start();
    this.through = through;
  }

  /** Starts the hook that Claude Code keeps in the background. It exits 2 to wake the session. */
  awaitWake(env = { CLAUDE_CODE_ENTRYPOINT: 'cli' }) {
    const { hooks } = JSON.parse(read(this.root, this.tool.file));
    const { command } = hooks.Stop.flatMap((group) => group.hooks).find((hook) => hook.asyncRewake);
    const input = JSON.stringify({
      ...this.tool.common(this.id, this.cwd),
      hook_event_name: 'Stop',
    });
    return launch(
      'sh',
      ['-c', command],
      this.bench.options(this.cwd, { env: { ...this.env, ...env }, input }),
    );
  }

  /** The ids of its watchers' processes. */
  watchers() {
    return processesWith(`watcher/main.js ${this.id}`);
  }

  afterTool(fields) {
    return this.context('afterTool', { tool_name: 'Read', tool_input: {}, ...fields });
  }

  run(words) {
    return this.bench.ok(this.cwd, words, { env: this.shellEnv });
  }

  commit(file) {
    return this.bench.commit(this.cwd, file, this.shellEnv);
  }
}
