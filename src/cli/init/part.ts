import type { Edit } from './change.js';
import type { Launcher } from './launcher.js';

/** One thing that `init` puts in one file for a client. `path` is for error messages. */
export interface Part {
  title: 'MCP entry' | 'hooks' | 'skill';
  /** Relative to the checkout's root. */
  file: string;
  add(path: string, launcher: Launcher): Edit;
  remove(path: string): Edit;
  isIn(path: string, text: string | undefined): boolean;
}

export const SERVER_NAME = 'agent-mail';
