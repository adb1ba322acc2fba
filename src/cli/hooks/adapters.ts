import { textOf, textsAt, type Adapter } from './adapter.js';

const addContext = (hookEventName: string | undefined, additionalContext: string): object => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});

const notice = (systemMessage: string): object => ({ systemMessage });

const claude: Adapter = {
  program: 'claude-code',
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
  notice,
};

const PATCHED_PATH = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

const codex: Adapter = {
  ...claude,
  program: 'codex',
  editTools: ['apply_patch'],
  editedPaths: ({ command }) =>
    [...(textOf(command) ?? '').matchAll(PATCHED_PATH)].map(([, path]) => path!.trim()),
};

// PreCompress is left out: Gemini CLI sends it before every turn, whether or not it compresses.
const gemini: Adapter = {
  program: 'gemini-cli',
  events: {
    start: 'SessionStart',
    prompt: 'BeforeAgent',
    edit: 'BeforeTool',
    afterTool: 'AfterTool',
    stop: 'AfterAgent',
    end: 'SessionEnd',
  },
  editTools: ['write_file', 'replace'],
  editedPaths: (input) => textsAt(input, 'file_path'),
  answer(moment, text) {
    if (moment === 'edit' || moment === 'stop') return { decision: 'deny', reason: text };
    return addContext(this.events[moment], text);
  },
  notice,
};

const cursor: Adapter = {
  program: 'cursor',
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
};

export const ADAPTERS = { claude, codex, gemini, cursor };

export type HookClient = keyof typeof ADAPTERS;
