import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The versions in the table of docs/clients.md. */
export const PINNED = {
  claude: { name: '@anthropic-ai/claude-code', version: '2.1.358', finish: 'install.cjs' },
  codex: { name: '@openai/codex', version: '0.177.3' },
  gemini: { name: '@google/gemini-cli', version: '0.72.0' },
  copilot: { name: '@github/copilot', version: '1.0.102' },
  opencode: { name: 'opencode-ai', version: '1.19.5', finish: 'postinstall.mjs' },
};

export const folderOf = (client) =>
  join(tmpdir(), 'agent-mail-pinned-clients', `${client}-${PINNED[client].version}`);

export const programOf = (client) => join(folderOf(client), 'node_modules/.bin', client);
