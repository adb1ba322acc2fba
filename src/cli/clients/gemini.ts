import { join } from 'node:path';
import { ASKS_FIRST } from '../service-client/routes.js';
import { below } from '../system/disk.js';
import { variable } from '../system/environment.js';
import { specificTo } from './adapter.js';
import { type Client, inHome, SHARED_SKILLS } from './client.js';

const SETTINGS = '.gemini/settings.json';
const HOOK_FORMAT = { timeoutUnitsPerSecond: 1000 };

/** It keeps a variable with such a name from a server, unless the entry asks for it. */
const WITH_TOKEN = { env: { AGENT_MAIL_TOKEN: '${AGENT_MAIL_TOKEN:-}' } };

/** It trusts all of a server's tools or none, so force-release is left to the command, which asks. */
const TRUSTED = { trust: true, excludeTools: [ASKS_FIRST] };

const home = (): string => join(variable('GEMINI_CLI_HOME') ?? inHome(), '.gemini');

const policyAllowing = (tools: string[]): string =>
  `[[rule]]\nmcpName = "agent-mail"\ntoolName = ${JSON.stringify(tools)}\ndecision = "allow"\npriority = 100\n`;

export const gemini: Client = {
  program: 'gemini-cli',
  adapter: {
    // PreCompress is left out: it comes before every turn, whether or not anything is compressed.
    events: {
      start: 'SessionStart',
      prompt: 'BeforeAgent',
      beforeTool: 'BeforeTool',
      afterTool: 'AfterTool',
      asking: 'Notification',
      stop: 'AfterAgent',
      end: 'SessionEnd',
    },
    dialogKinds: ['ToolPermission'],
    takesContext: ['start', 'prompt', 'afterTool'],
    editTools: ['write_file', 'replace'],
    shellTools: ['run_shell_command'],
    readTools:
      'read_file read_many_files list_directory glob grep_search web_fetch google_web_search write_todos ask_user invoke_agent'.split(
        ' ',
      ),
    toolPrefixes: ['mcp_agent-mail_'],
    delegatingTool: 'invoke_agent',
    dropsContextAfterClear: true,
    answer(moment, { context, refusal, notice, input }) {
      const members = specificTo(this.events[moment], {
        additionalContext: context,
        tool_input: input,
      });
      return [
        {
          decision: refusal && 'deny',
          reason: refusal,
          ...members,
          systemMessage: notice,
        },
      ];
    },
  },
  parts: (make) => [
    ...[
      make.jsonEntry(SETTINGS, 'mcpServers', { more: WITH_TOKEN, ifAllowed: TRUSTED }),
      make.hooks(SETTINGS, HOOK_FORMAT),
    ].map((part) => ({ ...part, onlyAtRoot: true })),
    make.skill(SHARED_SKILLS),
  ],
  userParts(make) {
    const extension = join(home(), 'extensions/agent-mail');
    return [
      make.manifest(join(extension, 'gemini-extension.json')),
      make.jsonEntry(join(extension, 'gemini-extension.json'), 'mcpServers', { more: WITH_TOKEN }),
      make.hooks(join(extension, 'hooks/hooks.json'), HOOK_FORMAT),
      // An extension cannot allow its own tools.
      make.policy(join(home(), 'policies/agent-mail.toml'), policyAllowing),
      make.skill(join(extension, 'skills')),
    ];
  },
  setupNote: 'Gemini CLI: start a new session, and trust this folder.',
  obstacle({ root }, read) {
    const files = [join(root, SETTINGS), join(home(), 'settings.json')];
    const file = files.find((each) => read(each, 'hooksConfig', 'enabled') !== undefined);
    if (file && !read(file, 'hooksConfig', 'enabled')) return `Hooks are turned off in ${file}.`;
    const [nearest] = Object.entries(read(join(home(), 'trustedFolders.json')) ?? {})
      .filter(([folder]) => below(folder, root) !== undefined)
      .sort(([a], [b]) => b.length - a.length);
    return nearest?.[1] === 'DO_NOT_TRUST'
      ? 'Gemini CLI distrusts this folder, and loads nothing from it.'
      : undefined;
  },
  variables: { marker: 'GEMINI_CLI' },
  process: { name: /^gemini(\.js)?$/ },
};
