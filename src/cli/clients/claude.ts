import { join } from 'node:path';
import { variable } from '../system/environment.js';
import { decisionOnStop, decisionOnTool, specificTo } from './adapter.js';
import { type Client, homeOf } from './client.js';
import type { Part } from './part.js';

const SETTINGS = '.claude/settings.json';
const LOCAL_SETTINGS = '.claude/settings.local.json';
const APPROVALS = ['enabledMcpjsonServers', 'disabledMcpjsonServers'];
const HOOK_FORMAT = { saysIfMissing: true, rewakes: true };
const PREFIXES = ['mcp__agent-mail__', 'mcp__plugin_agent-mail_agent-mail__'];

const home = (): string => homeOf('CLAUDE_CONFIG_DIR', '.claude');

export const claude: Client = {
  program: 'claude-code',
  adapter: {
    events: {
      start: 'SessionStart',
      subagent: 'SubagentStart',
      prompt: 'UserPromptSubmit',
      beforeTool: 'PreToolUse',
      afterTool: 'PostToolUse',
      toolFailed: 'PostToolUseFailure',
      asking: 'PermissionRequest',
      stop: 'Stop',
      end: 'SessionEnd',
    },
    takesContext: ['start', 'subagent', 'prompt', 'beforeTool', 'afterTool', 'toolFailed'],
    editTools: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
    shellTools: ['Bash', 'PowerShell'],
    readTools:
      'Read Grep Glob LSP WebFetch WebSearch ToolSearch Skill Agent Task TodoWrite AskUserQuestion ExitPlanMode'.split(
        ' ',
      ),
    toolPrefixes: PREFIXES,
    answer(moment, reply) {
      const { context, input, notice } = reply;
      const members = { ...decisionOnTool(reply), updatedInput: input, additionalContext: context };
      const rest =
        moment === 'stop' ? decisionOnStop(reply) : specificTo(this.events[moment], members);
      return [{ ...rest, systemMessage: notice }];
    },
  },
  parts(make) {
    const settingsIn = (file: string): Part[] => [
      make.hooks(file, HOOK_FORMAT),
      make.allowList(file, PREFIXES.slice(0, 1)),
    ];
    return [
      make.jsonEntry('.mcp.json', 'mcpServers'),
      ...settingsIn(SETTINGS).map((part) => ({ ...part, onlyAtRoot: true })),
      // Read from a subfolder and from any worktree too. A hook that is in both files runs once.
      ...[...settingsIn(LOCAL_SETTINGS), make.approval(LOCAL_SETTINGS, APPROVALS)].map((part) => ({
        ...part,
        isLocal: true,
      })),
      make.skill('.claude/skills'),
    ];
  },
  userParts(make) {
    // A plugin among the skills loads without a marketplace.
    const plugin = join(home(), 'skills/agent-mail');
    return [
      make.manifest(join(plugin, '.claude-plugin/plugin.json')),
      make.jsonEntry(join(plugin, '.mcp.json'), 'mcpServers'),
      make.hooks(join(plugin, 'hooks/hooks.json'), HOOK_FORMAT),
      make.allowList(join(home(), 'settings.json'), PREFIXES),
      make.skill(join(home(), 'skills')),
    ];
  },
  setupNote: 'Claude Code: start a new session, and approve the agent-mail server.',
  obstacle({ root, mainRoot }, read) {
    const files = [
      join(mainRoot, LOCAL_SETTINGS),
      join(root, SETTINGS),
      join(home(), 'settings.json'),
    ];
    const file = files.find((each) => read(each, 'disableAllHooks') !== undefined);
    return file && read(file, 'disableAllHooks') ? `disableAllHooks is set in ${file}.` : undefined;
  },
  variables: {
    session: ['CLAUDE_CODE_SESSION_ID'],
    marker: 'CLAUDECODE',
    shellScript: 'CLAUDE_ENV_FILE',
  },
  prefersGitBash: true,
  process: { name: /^claude(\.exe)?$/, variable: 'CLAUDE_PID' },
  // `claude -p` would wait for the hook.
  waking: { mayWait: () => variable('CLAUDE_CODE_ENTRYPOINT') === 'cli' },
};
