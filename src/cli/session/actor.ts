import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { LIMITS } from '../../protocol/limits.js';
import { ignoreUnknownProject, ignoreUnreachable } from '../system/failure.js';
import type { Decision } from '../system/journal.js';
import type { ActorState, SessionEvent, Subagent, Topic } from './session.events.js';
import { actorIn, takenNames, type SessionState } from './session.state.js';
import { journalOf, openSessions, type SessionJournal } from './sessions.js';
import { tellOnce } from './telling.rules.js';

/** Whoever makes a tool call: a client's session, or one of its subagents. */
export class Actor {
  private readonly journal: SessionJournal;

  constructor(
    readonly sessionId: string,
    readonly subagent?: string,
  ) {
    this.journal = journalOf(sessionId);
  }

  /** By an id that a client gave to a session or to a subagent. After /clear it is the next session. */
  static withId(id: string): Actor | undefined {
    const { project, next } = journalOf(id).read();
    if (project) return (next !== undefined && Actor.withId(next)) || new Actor(id);
    const parent = openSessions().find(
      (each) => each.subagents.some(({ subagent }) => subagent === id) && each.isLive,
    );
    return parent && new Actor(parent.id, id);
  }

  get isSubagent(): boolean {
    return this.subagent !== undefined;
  }

  /** The session itself, also of a subagent. */
  get main(): Actor {
    return new Actor(this.sessionId);
  }

  /** The session's state as it is now. */
  get session(): SessionState {
    return this.journal.read();
  }

  /** What the session knows of this actor. */
  get state(): ActorState & Partial<Subagent> {
    return actorIn(this.session, this.subagent);
  }

  /** The `session_id` under which the service knows it. */
  get id(): string {
    if (!this.isSubagent) return this.sessionId;
    const { firstSession = this.sessionId } = this.state;
    return `${firstSession}:${this.subagent}`.slice(-LIMITS.labelCharacters);
  }

  /** The name that it goes by, as far as its hooks know. */
  get knownName(): string | undefined {
    return this.state.name ?? this.session.name;
  }

  /** The names whose files it may change: a subagent's own and its session's, but no other subagent's. */
  get knownNames(): string[] {
    const { session, state } = this;
    return this.isSubagent ? [...state.names, ...session.names] : takenNames(session);
  }

  append(...events: SessionEvent[]): void {
    this.decide(() => ({ events }));
  }

  /** Gives whether the condition held. No other hook's event comes between it and this one. */
  appendIf(condition: (session: SessionState) => boolean, event: SessionEvent): boolean {
    return (
      this.decide((session) => ({ events: condition(session) ? [event] : [] })).events.length > 0
    );
  }

  /** Records what a rule makes of the session as it is, with no other hook's events between. */
  decide<Made extends Decision<SessionEvent>>(
    rule: (session: SessionState, now: number, actor: ActorState) => Made,
  ): Made {
    const { subagent } = this;
    return this.journal.decide((session, now) => {
      const made = rule(session, now, actorIn(session, subagent));
      return { ...made, events: made.events.map((event) => ({ ...event, subagent })) };
    });
  }

  /** Those of the items that no hook has told it of before. They count as told from now on. */
  firstTime<T>(topic: Topic, items: T[], subjectOf: (item: T) => string): T[] {
    return this.decide((_session, _now, actor) => tellOnce(actor, topic, items, subjectOf)).fresh;
  }

  /** The agent that it last started as. A subagent that took no name has none. */
  async agent(call: Caller): Promise<Agent | undefined> {
    const answer = await call('list_agents', { session_id: this.id }).catch(ignoreUnknownProject);
    return answer?.agents[0];
  }

  /** The name that its calls go under. The journal's serves in a project where it has not started. */
  async name(call: Caller): Promise<string | undefined> {
    const own = (await this.agent(call))?.agent_name ?? this.state.name;
    return own ?? (this.isSubagent ? this.main.name(call) : undefined);
  }

  /** As `knownNames`, and last the name that the service has for it. */
  async ownNames(call: Caller): Promise<string[]> {
    const name = await this.name(call).catch(ignoreUnreachable);
    return [this.knownNames, name ?? []].flat();
  }
}
