import { join } from 'node:path';
import { IN_SHELL, type Actor } from './actor.js';
import { Notes } from './notes.js';

const LAST_HOOK = 'last-hook';
const AT_PROMPT = 'at-prompt';

/** No client's hook tells of every interruption, so a turn that has gone this quiet is over. */
const [QUIET_MS, QUIET_IN_SHELL_MS] = [5 * 60_000, 2 * 3_600_000];

/** A time in which one of the session's tools could change files. */
export interface ToolRun {
  /** An `unchecked` one is an edit that its hook could not ask the service about. */
  kind: 'shell' | 'edit' | 'unchecked';
  from: number;
  until: number;
}

/** Whether a session is at work, as its hooks note it for its watcher. */
export class Turn {
  private readonly runs: Notes<never>;

  constructor(private readonly actor: Actor) {
    this.runs = new Notes(join(actor.session.folder, 'tool-runs'));
  }

  get lastHookAt(): number {
    const { session } = this.actor;
    return Math.max(session.timeOf(LAST_HOOK), session.timeOf(AT_PROMPT));
  }

  /** A subagent may work on in the background meanwhile. */
  get isAtPrompt(): boolean {
    return this.actor.session.has(AT_PROMPT) || this.isQuiet;
  }

  get isWorking(): boolean {
    const { session } = this.actor;
    return session.timeOf(LAST_HOOK) > session.timeOf(AT_PROMPT) && !this.isQuiet;
  }

  /** Since when a command of the session or of a subagent has been running, if one is. */
  get inShellSince(): number | undefined {
    const starts = [this.actor, ...this.actor.subagents()].map(({ notes }) =>
      notes.timeOf(IN_SHELL),
    );
    return starts.some(Boolean) ? Math.min(...starts.filter(Boolean)) : undefined;
  }

  private get isQuiet(): boolean {
    const quiet = Date.now() - this.lastHookAt;
    return quiet > QUIET_MS && (quiet > QUIET_IN_SHELL_MS || this.inShellSince === undefined);
  }

  goOn(): void {
    const { session, isSubagent } = this.actor;
    session.touch(LAST_HOOK);
    if (!isSubagent) session.unclaim(AT_PROMPT);
  }

  rest(): void {
    if (!this.actor.isSubagent) this.actor.session.touch(AT_PROMPT);
  }

  noteRun({ kind, from, until }: ToolRun): void {
    this.runs.touch([kind, Math.floor(from), until].join('-'));
  }

  toolRuns(): ToolRun[] {
    return this.runs.marks('').map((mark) => {
      const [kind, from, until] = mark.split('-');
      return { kind: kind as ToolRun['kind'], from: Number(from), until: Number(until) };
    });
  }

  forgetOldRuns(): void {
    for (const mark of this.runs.marks(''))
      if (this.runs.ageOf(mark) > QUIET_IN_SHELL_MS) this.runs.unclaim(mark);
  }
}
