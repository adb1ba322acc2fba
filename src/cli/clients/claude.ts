import { addContext, showMessage, textsAt } from '../hooks/adapter.js';
import type { Client } from './client.js';

export const claude: Client = {
  program: 'claude-code',
  adapter: {
    events: {
      start: 'SessionStart',
      prompt: 'UserPromptSubmit',
      edit: 'PreToolUse',
      afterTool: 'PostToolUse',
      stop: 'Stop',
      end: 'SessionEnd',
    },
    editTools: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
    editedPaths: (input) => textsAt(input, 'file_path', 'notebook_path'),
    answer(moment, text) {
      const hookEventName = this.events[moment];
      if (moment === 'stop') return { decision: 'block', reason: text };
      if (moment !== 'edit') return addContext(hookEventName, text);
      const denial = { permissionDecision: 'deny', permissionDecisionReason: text };
      return { hookSpecificOutput: { hookEventName, ...denial } };
    },
    notice: showMessage,
  },
  parts: (make) => [
    make.jsonEntry('.mcp.json', 'mcpServers'),
    make.hooks('.claude/settings.json'),
    make.skill('.claude/skills'),
  ],
  setupNote: 'Claude Code: start a new session, and approve the agent-mail server.',
  variables: {
    session: 'CLAUDE_CODE_SESSION_ID',
    marker: 'CLAUDECODE',
    shellScript: 'CLAUDE_ENV_FILE',
  },
};
