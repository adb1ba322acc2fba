import { join } from 'node:path';
import { claude } from './claude.js';
import { type Client, homeOf, SHARED_SKILLS } from './client.js';

const { subagent, toolFailed, ...events } = claude.adapter.events;

const home = (): string => join(homeOf('XDG_CONFIG_HOME', '.config'), 'opencode');

/** It has no hook commands. A plugin runs ours, and adds the MCP entry. */
export const opencode: Client = {
  program: 'opencode',
  adapter: {
    events: { ...events, answered: 'PermissionReplied', compact: 'PreCompact' },
    takesContext: ['start', 'prompt', 'afterTool'],
    editTools: ['edit', 'multiedit', 'write', 'patch', 'apply_patch'],
    shellTools: ['bash'],
    readTools: 'read grep glob list webfetch websearch skill task todowrite question'.split(' '),
    toolPrefixes: ['agent-mail_'],
    answer: (_moment, reply) => [reply],
  },
  parts: (make) => [
    make.opencodePlugin('.opencode/plugins/agent-mail.js'),
    make.skill(SHARED_SKILLS),
  ],
  userParts: (make) => [
    make.opencodePlugin(join(home(), 'plugins/agent-mail.js')),
    make.skill(join(home(), 'skills')),
  ],
  setupNote: 'opencode: start it again.',
  variables: {},
  process: { name: /^\.?opencode(\.exe)?$/ },
  waking: {},
};
