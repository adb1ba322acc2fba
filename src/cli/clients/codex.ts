import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claude } from './claude.js';
import { homeOf, SHARED_SKILLS, type Client } from './client.js';

/** Codex passes a server only the variables that its entry names. */
const FORWARDED = {
  env_vars: ['URL', 'TOKEN', 'AGENT', 'PROJECT'].map((name) => `AGENT_MAIL_${name}`),
};
const HOOK_FORMAT = { saysIfMissing: true, windowsKey: 'commandWindows' };

const { toolFailed, ...events } = claude.adapter.events;

const home = (): string => homeOf('CODEX_HOME', '.codex');

export const codex: Client = {
  program: 'codex',
  adapter: {
    ...claude.adapter,
    events,
    editTools: ['apply_patch'],
    shellTools: ['Bash'],
    readTools: 'update_plan view_image request_user_input spawn_agent wait_agent'.split(' '),
    toolPrefixes: ['mcp__agent_mail__', 'mcp__agent-mail__'],
    // A hook can change a tool's input only by allowing the call, and the server is told the session anyway.
    answer: (moment, reply) => claude.adapter.answer(moment, { ...reply, input: undefined }),
  },
  parts: (make) => [
    make.tomlEntry('.codex/config.toml', FORWARDED),
    // Or a first call can come before the server is up. `required` would lock out a teammate without it.
    make.tomlDefault('.codex/config.toml', 'mcp_optional_startup_grace_ms', 10_000),
    make.hooks('.codex/hooks.json', HOOK_FORMAT),
    make.skill(SHARED_SKILLS),
  ],
  userParts(make) {
    // Where `codex plugin add` puts one.
    const plugin = join(home(), 'plugins/cache/agent-mail/agent-mail/local');
    return [
      make.manifest(join(plugin, '.codex-plugin/plugin.json')),
      make.jsonEntry(join(plugin, '.mcp.json'), 'mcpServers', { more: FORWARDED }),
      make.hooks(join(plugin, 'hooks/hooks.json'), HOOK_FORMAT),
      make.skill(join(plugin, 'skills')),
      make.tomlSwitch(join(home(), 'config.toml'), ['plugins', 'agent-mail@agent-mail']),
    ];
  },
  setupNote:
    'Codex: trust this project, then trust its hooks with /hooks; again whenever they change.',
  obstacle({ root, mainRoot }, read) {
    const config = join(home(), 'config.toml');
    if (!existsSync(config)) return undefined;
    const trusted = Object.keys(read(config, 'hooks', 'state') ?? {}).filter((key) =>
      key.includes(':pre_tool_use:'),
    );
    if (trusted.some((key) => key.startsWith('agent-mail@'))) return undefined;
    if (
      ![root, mainRoot].some(
        (folder) => read(config, 'projects', folder, 'trust_level') === 'trusted',
      )
    )
      return 'Codex does not trust this project, and loads nothing from it. Start Codex here, and trust it.';
    if (
      trusted.some((key) =>
        [root, mainRoot].some((folder) => key.startsWith(join(folder, '.codex'))),
      )
    )
      return undefined;
    return 'Codex skips hooks until they are trusted. Run /hooks in it.';
  },
  variables: { session: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID'] },
  process: { name: /^codex$/, headlessWords: ['exec', 'e', 'review'] },
  waking: { command: (thread, text) => ['codex', 'queue', '--thread', thread, '--message', text] },
  sharesEnvironment: true,
};
