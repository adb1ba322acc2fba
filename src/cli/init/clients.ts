import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_NAMES, type ClientName } from './client-names.js';
import { codexEntry } from './codex-entry.js';
import { hooks, mcpEntry } from './json-parts.js';
import { isOnPath } from './launcher.js';
import type { Part } from './part.js';
import { skill } from './skill.js';
import { TextFile } from './text-file.js';

interface Client {
  /** The first is always its MCP entry. */
  parts: Part[];
  /** What the client asks of its user before it runs any of this. */
  nextStep: string;
}

const sharedSkill = skill('.agents/skills');

/** Editors do not promise to start a server in the workspace's folder. */
const inWorkspace = { type: 'stdio', env: { AGENT_MAIL_PROJECT: '${workspaceFolder}' } };

export const CLIENTS: Record<ClientName, Client> = {
  claude: {
    parts: [
      mcpEntry('.mcp.json', 'mcpServers'),
      hooks('.claude/settings.json', 'claude'),
      skill('.claude/skills'),
    ],
    nextStep: 'Claude Code: start a new session, and approve the agent-mail server.',
  },
  codex: {
    parts: [codexEntry, hooks('.codex/hooks.json', 'codex'), sharedSkill],
    nextStep: 'Codex: trust this project, then trust its hooks with /hooks.',
  },
  gemini: {
    parts: [
      mcpEntry('.gemini/settings.json', 'mcpServers'),
      hooks('.gemini/settings.json', 'gemini', { timeoutUnitsPerSecond: 1000 }),
      sharedSkill,
    ],
    nextStep: 'Gemini CLI: start a new session, and trust this folder.',
  },
  cursor: {
    parts: [
      mcpEntry('.cursor/mcp.json', 'mcpServers', inWorkspace),
      hooks('.cursor/hooks.json', 'cursor', { isFlat: true }),
      sharedSkill,
    ],
    nextStep: 'Cursor: enable the agent-mail server in its MCP settings.',
  },
  vscode: {
    parts: [mcpEntry('.vscode/mcp.json', 'servers', inWorkspace), sharedSkill],
    nextStep: 'VS Code: start the agent-mail server from .vscode/mcp.json.',
  },
};

export function hasPart(root: string, part: Part): boolean {
  const path = join(root, part.file);
  return part.isIn(path, new TextFile(path).text);
}

/** The clients whose own files name us. They need not parse: they may be none of our business. */
export const wiredClients = (root: string): ClientName[] =>
  CLIENT_NAMES.filter((name) =>
    CLIENTS[name].parts.some(
      ({ title, file }) =>
        title !== 'skill' &&
        /["'.]agent-mail["'\]]| hook (claude|codex|gemini|cursor)"/.test(
          new TextFile(join(root, file)).text ?? '',
        ),
    ),
  );

/** The clients that this checkout or this machine seems to use. */
export const clientsInUse = (root: string): ClientName[] =>
  CLIENT_NAMES.filter((name) => existsSync(join(root, `.${name}`)) || isOnPath(name));
