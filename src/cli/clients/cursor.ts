import { textsAt } from '../hooks/adapter.js';
import { IN_WORKSPACE, SHARED_SKILLS, type Client } from './client.js';

const HOOKS = '.cursor/hooks.json';

export const cursor: Client = {
  program: 'cursor',
  adapter: {
    events: {
      start: 'sessionStart',
      edit: 'preToolUse',
      afterTool: 'postToolUse',
      compact: 'preCompact',
      stop: 'stop',
      end: 'sessionEnd',
    },
    editTools: ['Write', 'Delete'],
    // Cursor does not document these tools' input.
    editedPaths: (input) => textsAt(input, 'file_path', 'path', 'target_file'),
    answer(moment, text) {
      if (moment === 'edit') return { permission: 'deny', agent_message: text, user_message: text };
      return moment === 'stop' ? { followup_message: text } : { additional_context: text };
    },
  },
  parts: (make) => [
    make.jsonEntry('.cursor/mcp.json', 'mcpServers', IN_WORKSPACE),
    make.hooks(HOOKS, { isFlat: true }),
    make.skill(SHARED_SKILLS),
  ],
  setupNote: 'Cursor: enable the agent-mail server in its MCP settings.',
  variables: { session: 'CURSOR_CONVERSATION_ID', marker: 'CURSOR_AGENT' },
  borrows: {
    hooksOf: 'claude',
    isSenderOf: (payload) => 'cursor_version' in payload,
    ownHooksFile: HOOKS,
  },
};
