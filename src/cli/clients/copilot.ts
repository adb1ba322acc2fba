import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { below } from '../system/disk.js';
import { variable } from '../system/environment.js';
import { decisionOnStop, decisionOnTool } from './adapter.js';
import { claude } from './claude.js';
import { type Client, homeOf, SHARED_SKILLS } from './client.js';

/** VS Code reads the same folders of hooks, in the same form. */
export const GITHUB_HOOK_FORMAT = { isFlat: true, isTyped: true, allowsTools: true };

export const copilotHome = (): string => homeOf('COPILOT_HOME', '.copilot');

/** Only its hooks get this variable. */
export const isCopilotsHook = (): boolean => variable('COPILOT_PROJECT_DIR') !== undefined;

// Its own SubagentStart does not say which event it is, but a subagent's prompt comes as any other.
const { subagent, toolFailed, ...events } = claude.adapter.events;

export const copilot: Client = {
  program: 'copilot-cli',
  adapter: {
    // Its permissionRequest comes for calls that need no dialog too. Once any hook has that event, as
    // Claude Code's do, a tool can be allowed only there.
    events: {
      ...events,
      permitting: 'permissionRequest',
      asking: 'Notification',
      compact: 'PreCompact',
    },
    dialogKinds: ['permission_prompt', 'elicitation_dialog'],
    takesContext: ['start', 'prompt', 'beforeTool', 'afterTool'],
    editTools: ['Edit', 'Write', 'edit', 'create', 'str_replace_editor', 'apply_patch'],
    shellTools: ['Bash', 'bash', 'powershell'],
    readTools: [
      ...claude.adapter.readTools,
      ...'view grep glob web_fetch task ask_user'.split(' '),
    ],
    toolPrefixes: ['agent-mail-', 'agent-mail/'],
    clearsByEnding: true,
    startsBesidePrompt: true,
    answer(moment, reply) {
      if (moment === 'permitting') return [{ behavior: reply.allows && 'allow' }];
      const { context, input, notice } = reply;
      const decision = moment === 'stop' ? decisionOnStop(reply) : decisionOnTool(reply);
      const shown = notice ? [{ type: 'progress', message: notice }] : [];
      return [...shown, { ...decision, modifiedArgs: input, additionalContext: context }];
    },
  },
  parts: (make) => [
    make.jsonEntry('.mcp.json', 'mcpServers'),
    make.hooks('.github/hooks/agent-mail.json', GITHUB_HOOK_FORMAT),
    make.skill(SHARED_SKILLS),
  ],
  userParts: (make) => [
    make.jsonEntry(join(copilotHome(), 'mcp-config.json'), 'mcpServers'),
    make.hooks(join(copilotHome(), 'hooks/agent-mail.json'), GITHUB_HOOK_FORMAT),
    make.skill(join(copilotHome(), 'skills')),
  ],
  setupNote: 'Copilot CLI: start a new session, and trust this folder for later sessions too.',
  obstacle({ root }, read) {
    const [config, settings] = [
      join(copilotHome(), 'config.json'),
      join(copilotHome(), 'settings.json'),
    ];
    const off = [join(root, '.github/copilot/settings.json'), settings].find((file) =>
      read(file, 'disableAllHooks'),
    );
    if (off) return `disableAllHooks is set in ${off}.`;
    if (!existsSync(config) || existsSync(join(copilotHome(), 'hooks/agent-mail.json')))
      return undefined;
    const trusted = [config, settings].flatMap((file) => read(file, 'trustedFolders') ?? []);
    if (trusted.some((folder) => below(folder as string, root) !== undefined)) return undefined;
    return 'Copilot CLI does not trust this folder, so `copilot -p` skips its hooks. Start it here, and trust it.';
  },
  variables: { session: ['COPILOT_AGENT_SESSION_ID'], marker: 'COPILOT_CLI' },
  process: { name: /^copilot$/ },
  // Claude Code's own events have no timestamp.
  borrows: {
    isSenderOf: (payload, hook) =>
      'timestamp' in payload && (hook === 'claude' || (hook === 'vscode' && isCopilotsHook())),
  },
};
