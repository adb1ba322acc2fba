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

export interface HookFormat {
  /** Handlers are listed directly, and not in groups. */
  isFlat?: boolean;
  timeoutUnitsPerSecond?: number;
}

/** The kinds of part that a client can ask for. `more` goes into a new MCP entry. */
export interface PartMakers {
  jsonEntry(file: string, key: string, more?: object): Part;
  tomlEntry(file: string, more: Record<string, string[]>): Part;
  hooks(file: string, format?: HookFormat): Part;
  skill(folder: string): Part;
}

export const SERVER_NAME = 'agent-mail';
