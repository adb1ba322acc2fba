import { homedir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';

export const USER_FOLDERS = envPaths('agent-mail', { suffix: '' });

/** Where hooks keep what they know. Gemini CLI's sandbox forbids a Mac's own folder for caches. */
export const NOTES_FOLDER =
  process.platform === 'darwin' ? join(homedir(), '.cache/agent-mail') : USER_FOLDERS.cache;

/** An environment variable. A blank one counts as not set. */
export const variable = (name: string): string | undefined =>
  process.env[name]?.trim() || undefined;

/** Set by `doctor`: a hook or the guard then only shows that it runs. */
export const PROBE = 'AGENT_MAIL_PROBE';

/** Set in the MCP entries of `init --user`, which offer no tools outside a checkout that is wired up. */
export const ONLY_WIRED = 'AGENT_MAIL_ONLY_WIRED';

/** The flags that every client command takes, before or after its name. Most have a variable too. */
export interface SharedFlags {
  url?: string;
  project?: string;
  as?: string;
  json?: boolean;
}
