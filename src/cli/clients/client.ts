import { homedir } from 'node:os';
import { join } from 'node:path';
import { variable } from '../system/environment.js';
import type { ProcessSigns } from '../system/processes.js';
import type { Adapter } from './adapter.js';
import type { Part, PartMakers } from './part.js';
import type { Payload } from './tool-input.js';

/** The value at some keys in a file of JSON or TOML. Undefined if there is none. */
export type ReadSetting = (file: string, ...keys: string[]) => unknown;

/** All that is particular to one coding client. */
export interface Client {
  /** What other agents see as a session's `program`. */
  program: string;
  adapter: Adapter;
  /** What `init` writes for it. The makers are given, so hooks load none of them. */
  parts(make: PartMakers): Part[];
  /** What `init --user` writes. */
  userParts(make: PartMakers): Part[];
  /** What the client asks of its user before it runs any of that. */
  setupNote: string;
  /** Why it would skip the checkout's hooks, as far as its own settings tell. */
  obstacle?(folders: { root: string; mainRoot: string }, read: ReadSetting): string | undefined;
  variables: {
    /** Hold the id of the subagent or else the session, in the commands that the client runs. */
    session?: string[];
    /** Says only that this client runs the command. */
    marker?: string;
    /** Names a script that the client's shell reads, to which a start hook may add variables. */
    shellScript?: string;
  };
  /** Set if on Windows it uses Git Bash where that is installed, and not PowerShell. */
  prefersGitBash?: true;
  /** Set if, on macOS and Linux, it gives a hook its event as a here-document at the end of the line. */
  appendsEvent?: true;
  /** Without it, a session never ends because its process has died. */
  process?: ProcessSigns;
  /** How an idle session is woken, if it can be. */
  waking?: {
    /** Wakes it, run by the watcher. Without it the client itself runs `agent-mail wake`, and waits. */
    command?(sessionId: string, text: string): string[];
    /** Whether `agent-mail wake` would hold nothing up. */
    mayWait?(): boolean;
  };
  /** Set if one process serves all its terminals, with the variables of the first. */
  sharesEnvironment?: true;
  /** Set if it runs other clients' hooks as well as its own. */
  borrows?: { isSenderOf(payload: Payload, hook: string): boolean; ownHooksFile?: string };
}

/** Read by every client but Claude Code. */
export const SHARED_SKILLS = '.agents/skills';

/** Editors do not promise to start a server in the workspace's folder. */
export const IN_WORKSPACE = { type: 'stdio', env: { AGENT_MAIL_PROJECT: '${workspaceFolder}' } };

export const inHome = (...names: string[]): string => join(homedir(), ...names);

/** A client's own folder in the user's home, unless its variable names another. */
export const homeOf = (name: string, folder: string): string => variable(name) ?? inHome(folder);

export const runsPowerShell = ({ prefersGitBash }: Client, shellTool: string): boolean =>
  /powershell/i.test(shellTool) || (process.platform === 'win32' && !prefersGitBash);
