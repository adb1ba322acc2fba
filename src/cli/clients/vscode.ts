import { join } from 'node:path';
import { decisionOnStop, specificTo } from './adapter.js';
import { claude } from './claude.js';
import { type Client, IN_WORKSPACE, SHARED_SKILLS } from './client.js';
import { copilot, copilotHome, GITHUB_HOOK_FORMAT, isCopilotsHook } from './copilot.js';

const { end, toolFailed, asking, ...events } = claude.adapter.events;

export const vscode: Client = {
  program: 'vscode',
  adapter: {
    events: { ...events, compact: 'PreCompact' },
    takesContext: ['start', 'subagent', 'beforeTool', 'afterTool'],
    // Copilot CLI's too, as each runs the other's hooks.
    editTools: [
      ...copilot.adapter.editTools,
      'create_file',
      'replace_string_in_file',
      'multi_replace_string_in_file',
      'insert_edit_into_file',
      'edit_notebook_file',
      'editFiles',
    ],
    shellTools: [...copilot.adapter.shellTools, 'run_in_terminal'],
    readTools: [
      ...copilot.adapter.readTools,
      ...'read_file list_dir file_search grep_search semantic_search get_errors runSubagent'.split(
        ' ',
      ),
    ],
    toolPrefixes: ['mcp_agent-mail_', ...copilot.adapter.toolPrefixes],
    answer: (moment, reply) =>
      moment === 'stop'
        ? [{ ...specificTo('Stop', decisionOnStop(reply)), systemMessage: reply.notice }]
        : claude.adapter.answer(moment, reply),
  },
  parts: (make) => [
    make.jsonEntry('.vscode/mcp.json', 'servers', { ifUnshared: IN_WORKSPACE }),
    make.hooks('.github/hooks/agent-mail-vscode.json', GITHUB_HOOK_FORMAT),
    make.skill(SHARED_SKILLS),
  ],
  userParts: (make) => [
    make.hooks(join(copilotHome(), 'hooks/agent-mail-vscode.json'), GITHUB_HOOK_FORMAT),
    make.skill(join(copilotHome(), 'skills')),
  ],
  setupNote: 'VS Code: start the agent-mail server from .vscode/mcp.json.',
  variables: {},
  borrows: {
    // Copilot CLI names a transcript only when it stops.
    isSenderOf: (payload, hook) =>
      ['claude', 'copilot'].includes(hook) &&
      !isCopilotsHook() &&
      ('hookEventName' in payload ||
        ('timestamp' in payload && 'transcript_path' in payload && !('stop_reason' in payload))),
  },
};
