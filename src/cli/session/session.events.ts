import type { Reservation } from '../../files/files.answers.js';
import type { Link } from '../checkout/file-names.js';
import type { Project } from '../checkout/project.js';
import type { Moment } from '../clients/adapter.js';
import type { ClientProcess } from '../system/processes.js';

/** The process that watches over a session, or the one through which its client waits to be woken. */
export type BackgroundProcess = 'watcher' | 'waker';

/** Why nothing is checked: the service does not answer, or anything else has gone wrong. */
export type LapseKind = 'silence' | 'fault';

/** What is said only once about each of its subjects. */
export type Topic =
  | 'new-mail'
  | 'mail-at-stop'
  | 'waking-mail'
  | 'others-changes'
  | 'overwrite'
  | 'remark'
  | 'lost-tasks'
  | 'staying-out';

/** What a session's agent had when it ended, which some clients report for a /clear too. */
export interface LostWork {
  released: Reservation[];
  reopened: number[];
}

/** Who a session is, as its start decided. */
export interface Identity {
  id: string;
  /** The coding client, as an agent's `program` names it. */
  program: string;
  project: Project;
  process?: ClientProcess;
  /** The AGENT_MAIL_AGENT that the client had, and so passes on to its commands. */
  asked?: string;
  /** When its terminal's first session began. */
  startedAt: number;
  /** `startedAt` by the service's clock. */
  arrivedAt?: string;
  lost?: LostWork;
}

export interface Names {
  /** The name that it goes by. A subagent has one only if it took one. */
  name?: string;
  /** Every name that it has worked under. */
  names: string[];
}

/** What is known of whoever makes tool calls. */
export interface ActorState extends Names {
  /** Set until the service has heard that the actor's new name is its own. */
  renaming?: { from?: string };
  briefing?: { moment: Moment; takenAt: number; givenAt?: number };
  /** The shell command that the actor is running. */
  shell?: { since: number; words: string[] };
  /** When the earliest running tool that may write any file began. Unset if no hook ran before that tool. */
  writingSince?: number;
  /** When its last hook ran. */
  hookedAt?: number;
  /** The edits under way that a hook has allowed. A hook that failed, or that its client ended, adds none. */
  checkedEdits?: string[];
  told: Partial<Record<Topic, string[]>>;
  /**
   * The lapse that the agent was told of. It is kept apart from `personsLapse`, because some hooks reach only
   * one of the two.
   */
  agentsLapse?: LapseKind;
}

/** /clear passes a session's subagents on to the next, as they are. */
export interface Subagent extends ActorState {
  subagent: string;
  /** The session that the subagent began in, if /clear has replaced that. */
  firstSession?: string;
}

/** The client waits for its person. Nothing of what it asks is kept. */
export interface Dialog {
  at: number;
  subagent?: string;
  tool?: Hooked['tool'];
  /** Set if the client does not say whose it is, so that any actor's next hook ends it. */
  hasUnknownOwner?: boolean;
  /** The client's child processes at that time. */
  children: number[];
}

/** A coding client has called a hook. */
export interface Hooked {
  type: 'hooked';
  moment: Moment;
  /** An `other` one may write any file, for all we know. */
  tool?: 'edit' | 'shell' | 'read' | 'other';
  /** Of a shell command, as `wordsOf` gives them. */
  words?: string[];
  /** Stands for the files of an edit. */
  edit?: string;
  /** Stands for a call that runs a subagent, where the subagent's own events do not tell. */
  delegation?: string;
  isCompaction?: boolean;
  /** Set for a prompt that the person did not type. */
  isAutomatic?: boolean;
}

/** What happens to whoever makes tool calls: a session, or one of its subagents. */
export type ActorEvent =
  | { type: 'named'; name: string }
  /** A tool has given it a new name, and the service has yet to hear whose that is. */
  | { type: 'renaming'; name: string }
  | { type: 'name-used' | 'name-left'; name: string }
  | { type: 'briefing-taken'; moment: Moment }
  | { type: 'briefing-given' | 'briefing-lost' }
  | { type: 'tool-denied' }
  | { type: 'edit-checked'; edit: string }
  | { type: 'told'; topic: Topic; subjects: string[] }
  | { type: 'agent-told-of-lapse'; kind: LapseKind }
  | { type: 'agent-told-of-recovery' };

/** All that a session's journal holds. `subagent` says which one an event is about. */
export type SessionEvent = { subagent?: string } & (
  | ActorEvent
  | Hooked
  | { type: 'started'; identity: Identity & Names; subagents?: Subagent[] }
  | { type: 'arrived'; serviceTime: string }
  | { type: 'moved'; project: Project }
  | { type: 'ended'; cause: 'exit' | 'clear' | 'crash' }
  /** After /clear, the session `next` goes on as this one's agent. */
  | { type: 'replaced'; next: string }
  | { type: 'work-lost'; lost: LostWork }
  | { type: 'work-taken-back' }
  | { type: 'kept-going' }
  | { type: 'turn-reserved' | 'turn-released' }
  | ({ type: 'dialog-opened' } & Pick<Dialog, 'tool' | 'hasUnknownOwner' | 'children'>)
  | { type: 'dialog-closed' }
  /** The user's install and the checkout's may both get an event, and one answers it. */
  | { type: 'answered'; hookEvent: string; install: string }
  | { type: 'links-listed'; links: Link[] }
  | { type: 'worktree-seen'; root: string }
  | { type: 'person-told-of-lapse'; kind: LapseKind }
  | { type: 'person-told-of-recovery' }
  | { type: 'remarked'; text: string }
  | { type: 'remarks-shown' }
  | { type: 'process-registered'; kind: BackgroundProcess; pid: number }
  | { type: 'process-left'; kind: BackgroundProcess }
  | { type: 'woken'; threads: string[]; text: string }
  | { type: 'wake-delivered' | 'wake-failed' }
);
