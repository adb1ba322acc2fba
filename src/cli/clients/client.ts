import type { Adapter, Payload } from '../hooks/adapter.js';
import type { Part, PartMakers } from '../init/part.js';

/** All that is particular to one coding client. */
export interface Client {
  /** What other agents see as a session's `program`. */
  program: string;
  /** Absent for a client without hooks. */
  adapter?: Adapter;
  /** What `init` writes for it, the MCP entry first. The makers are given, so hooks load none of them. */
  parts(make: PartMakers): Part[];
  /** What the client asks of its user before it runs any of that. */
  setupNote: string;
  variables: {
    /** Holds the session's id, in the commands that the client runs. */
    session?: string;
    /** Says only that this client runs the command. */
    marker?: string;
    /** Names a script that the client's shell reads, to which a start hook may add variables. */
    shellScript?: string;
  };
  /** Set if it runs another client's hooks as well as its own. */
  borrows?: { hooksOf: string; isSenderOf(payload: Payload): boolean; ownHooksFile: string };
}

/** Read by every client but Claude Code. */
export const SHARED_SKILLS = '.agents/skills';

/** Editors do not promise to start a server in the workspace's folder. */
export const IN_WORKSPACE = { type: 'stdio', env: { AGENT_MAIL_PROJECT: '${workspaceFolder}' } };
