/** Turns a file's text into what it should be. Undefined is no file. */
export type Edit = (text: string | undefined) => string | undefined;

/** How the files that `init` writes start this program. */
export interface Launcher {
  words: string[];
  /** For sh at the checkout's root: whether the program is there, and how to run it. */
  guard: { test: string; command: string };
  isPortable: boolean;
}

/** What the text of a part depends on. */
export interface Setup {
  launcher: Launcher;
  isUser: boolean;
  allowsTools: boolean;
  /** Whether its file is another client's too, through a link. */
  isShared?: boolean;
}

/** One thing that `init` puts in one file. `path` is for error messages. */
export interface Part {
  title: 'MCP entry' | 'hooks' | 'plugin' | 'permissions' | 'skill' | 'guard' | 'setting';
  /** Absolute, or relative to the checkout's root. */
  file: string;
  /** Set if it is not for committing, and goes in the repository's first worktree. */
  isLocal?: boolean;
  /** Set if the client does not load it when it starts in a subfolder. */
  onlyAtRoot?: boolean;
  /** Set if agents are protected without it. */
  isOptional?: boolean;
  /** That of a new file. */
  mode?: number;
  add(path: string, setup: Setup): Edit;
  remove(path: string): Edit;
  isIn(path: string, text: string | undefined): boolean;
  /** What it makes the client run, unless the user wrote that: a line for a shell, or a program's words. */
  commandIn?(path: string, text: string): string | string[] | undefined;
  /** As `commandIn`, for a file of hooks: each line that this system would run. */
  linesIn?(path: string, text: string): { hooks: string[]; wakes: string[] };
}

export interface HookFormat {
  /** Handlers are listed directly, and not in groups. */
  isFlat?: boolean;
  /** They say `type` though they are flat, and take no matcher that all their readers understand. */
  isTyped?: boolean;
  timeoutUnitsPerSecond?: number;
  /** The member for a command that only Windows runs. */
  windowsKey?: string;
  /** Set if it takes Claude Code's answer at the start. */
  saysIfMissing?: boolean;
  /** Set if a hook can wait in the background, and wake the session by exiting 2. */
  rewakes?: boolean;
  /** Set if only a hook can allow a tool. */
  allowsTools?: boolean;
}

/** Further members of an MCP entry. */
export interface EntryFormat {
  more?: object;
  ifAllowed?: object;
  /** They would mislead another client. */
  ifUnshared?: object;
}

/** The kinds of part that a client can ask for. */
export interface PartMakers {
  jsonEntry(file: string, key: string, format?: EntryFormat): Part;
  tomlEntry(file: string, more: Record<string, string[]>): Part;
  /** A table that says `enabled = true`. */
  tomlSwitch(file: string, keys: string[]): Part;
  /** A number at the top of the file, unless the user has set it. */
  tomlDefault(file: string, key: string, value: number): Part;
  hooks(file: string, format?: HookFormat): Part;
  allowList(file: string, toolPrefixes: string[]): Part;
  approval(file: string, lists: string[]): Part;
  policy(file: string, allowing: (tools: string[]) => string): Part;
  manifest(file: string): Part;
  opencodePlugin(file: string): Part;
  skill(folder: string): Part;
}

export const SERVER_NAME = 'agent-mail';
