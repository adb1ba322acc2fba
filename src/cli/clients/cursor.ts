import { IN_WORKSPACE, inHome, SHARED_SKILLS, type Client } from './client.js';

const HOOKS = '.cursor/hooks.json';

export const cursor: Client = {
  program: 'cursor',
  adapter: {
    events: {
      start: 'sessionStart',
      beforeTool: 'preToolUse',
      afterTool: 'postToolUse',
      compact: 'preCompact',
      stop: 'stop',
      end: 'sessionEnd',
    },
    takesContext: ['start', 'afterTool'],
    editTools: ['Write', 'Delete'],
    shellTools: ['Shell'],
    readTools: ['Read', 'Grep', 'Task'],
    toolPrefixes: ['MCP:'],
    answer(moment, { context, refusal }) {
      if (moment === 'stop') return [{ followup_message: refusal }];
      const denial = refusal && {
        permission: 'deny',
        agent_message: refusal,
        user_message: refusal,
      };
      return [{ ...denial, additional_context: context }];
    },
  },
  parts: (make) => [
    make.jsonEntry('.cursor/mcp.json', 'mcpServers', { ifUnshared: IN_WORKSPACE }),
    make.hooks(HOOKS, { isFlat: true }),
    make.skill(SHARED_SKILLS),
  ],
  userParts: (make) => [
    make.jsonEntry(inHome('.cursor/mcp.json'), 'mcpServers', { ifUnshared: IN_WORKSPACE }),
    make.hooks(inHome(HOOKS), { isFlat: true }),
    make.skill(inHome('.cursor/skills')),
  ],
  setupNote: 'Cursor: enable the agent-mail server in its MCP settings, and allow its tools there.',
  variables: { session: ['CURSOR_CONVERSATION_ID'], marker: 'CURSOR_AGENT' },
  appendsEvent: true,
  borrows: { isSenderOf: (payload) => 'cursor_version' in payload, ownHooksFile: HOOKS },
};
