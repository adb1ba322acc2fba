import { variable } from '../system/environment.js';

/** The variable that each client's sandbox sets, and what lets a command out of it. */
const SANDBOXES = [
  {
    marker: 'CODEX_SANDBOX_NETWORK_DISABLED',
    remedy: 'set network_access = true under [sandbox_workspace_write] in the config.toml of Codex',
  },
  {
    marker: 'SANDBOX_RUNTIME',
    remedy: 'add "agent-mail *" to sandbox.excludedCommands in the settings of Claude Code',
  },
];

/** What would let this process reach the network, if a sandbox is what keeps it from that. */
export function sandboxRemedy(code?: string): string | undefined {
  const known = SANDBOXES.find(({ marker }) => variable(marker))?.remedy;
  return known ?? (code === 'EPERM' ? 'allow it to connect to that address' : undefined);
}
