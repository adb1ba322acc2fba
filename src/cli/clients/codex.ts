import { textOf } from '../hooks/adapter.js';
import { claude } from './claude.js';
import { SHARED_SKILLS, type Client } from './client.js';

const PATCHED_PATH = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Codex passes a server only the variables that its entry names. */
const FORWARDED = ['URL', 'TOKEN', 'AGENT', 'PROJECT'].map((name) => `AGENT_MAIL_${name}`);

export const codex: Client = {
  program: 'codex',
  adapter: {
    ...claude.adapter!,
    editTools: ['apply_patch'],
    editedPaths: ({ command }) =>
      [...(textOf(command) ?? '').matchAll(PATCHED_PATH)].map(([, path]) => path!.trim()),
  },
  parts: (make) => [
    make.tomlEntry('.codex/config.toml', { env_vars: FORWARDED }),
    make.hooks('.codex/hooks.json'),
    make.skill(SHARED_SKILLS),
  ],
  setupNote: 'Codex: trust this project, then trust its hooks with /hooks.',
  variables: { session: 'CODEX_THREAD_ID' },
};
