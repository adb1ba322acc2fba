import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import { ignoreUnknownProject, ignoreUnreachable } from '../failure.js';
import { Notes } from './notes.js';
import { allSessions, isLive, sessionNotes, subagentsFolder } from './sessions.js';
import type { ActorFacts, SessionFacts } from './sessions.js';

/** Holds the shell command that an actor is running. */
export const IN_SHELL = 'in-shell';

/** Marks an actor whose next edit has not been checked against reservations. */
export const UNCHECKED = 'unchecked';
/** Marks an actor that has been told its name. */
export const BRIEFED = 'briefed';

async function agentOfSession(call: Caller, session_id: string): Promise<Agent | undefined> {
  const answer = await call('list_agents', { session_id }).catch(ignoreUnknownProject);
  return answer?.agents[0];
}

/** Whoever makes a tool call: a client's session, or one of its subagents. */
export class Actor {
  readonly session: Notes<SessionFacts>;
  /** Its own: the session's, or the subagent's. */
  readonly notes: Notes<ActorFacts>;

  constructor(
    readonly sessionId: string,
    subagent?: string | Notes<ActorFacts>,
  ) {
    this.session = sessionNotes(sessionId);
    this.notes =
      typeof subagent === 'string'
        ? Notes.of(subagentsFolder(this.session), subagent)
        : (subagent ?? this.session);
  }

  /** By an id that a client gave to a session or to a subagent. After /clear it is the next session. */
  static withId(id: string): Actor | undefined {
    const facts = sessionNotes(id).read();
    if (facts) return (facts.next !== undefined && Actor.withId(facts.next)) || new Actor(id);
    return allSessions()
      .filter(isLive)
      .map((session) => new Actor(session.id, id))
      .find(({ notes }) => notes.read());
  }

  get isSubagent(): boolean {
    return this.notes !== this.session;
  }

  /** The `session_id` under which the service knows it. */
  get id(): string {
    return this.isSubagent ? (this.notes.read()?.id ?? this.sessionId) : this.sessionId;
  }

  subagents(): Actor[] {
    const all = this.isSubagent ? [] : Notes.allIn<ActorFacts>(subagentsFolder(this.session));
    return all.map((notes) => new Actor(this.sessionId, notes));
  }

  /** The agent that it last started as. A subagent that took no name has none. */
  agent(call: Caller): Promise<Agent | undefined> {
    return agentOfSession(call, this.id);
  }

  /** The name that its calls go under. The notes' serves in a project where it has not started. */
  async name(call: Caller): Promise<string | undefined> {
    const own = (await this.agent(call))?.agent_name ?? this.notes.read()?.name;
    return own ?? (this.isSubagent ? new Actor(this.sessionId).name(call) : undefined);
  }

  /** The names that it and its subagents have worked under. */
  takenNames(): string[] {
    const own = this.notes.read()?.names ?? [];
    return unique([...own, ...this.subagents().flatMap((each) => each.takenNames())]);
  }

  /** The names whose files it may change: for a subagent its session's too, but no other subagent's. */
  async ownNames(call: Caller): Promise<string[]> {
    const names = [...this.takenNames(), ...(this.session.read()?.names ?? [])];
    const name = await this.name(call).catch(ignoreUnreachable);
    return name ? [...names, name] : names;
  }

  /** Notes a name that it has worked under, or that it goes by from now on. */
  remember(taken: string, { goesBy = false } = {}): void {
    const { name, names = [] } = this.notes.read() ?? {};
    if (names.includes(taken) && (!goesBy || name === taken)) return;
    this.notes.update({ name: goesBy ? taken : name, names: unique([...names, taken]) });
  }
}
