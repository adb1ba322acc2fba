import type { Dialog } from '../session/session.events.js';
import type { Session } from '../session/session.state.js';
import { openSessions } from '../session/sessions.js';
import { isWithin } from '../system/clock.js';
import { childrenOf, isSameProcess } from '../system/processes.js';

/** A headless client answers its own dialog at once. */
const LEAST_MS = 1000;
const LOOK_MS = 1500;

/** Tells whether a session's client waits for its person. */
export class DialogWatch {
  private last = { at: 0, fresh: [] as number[], isRunning: false };

  needsPerson(session: Session, now: number): boolean {
    const open = session.dialogs.filter(({ at }) => !isWithin(LEAST_MS, at, now));
    if (open.length === 0) this.last = { at: 0, fresh: [], isRunning: false };
    return open.length > 1 || (open.length === 1 && !this.isCommandRunning(session, open[0]!, now));
  }

  /** A command that was allowed has no hook until it ends. It shows as a new child of the client that stays. */
  private isCommandRunning(session: Session, { children }: Dialog, now: number): boolean {
    if (isWithin(LOOK_MS, this.last.at, now)) return this.last.isRunning;
    const fresh = childrenOf(session.process).filter((pid) => !children.includes(pid));
    const isOthers = (): boolean =>
      openSessions().some(
        (each) =>
          each.id !== session.id &&
          each.isLive &&
          each.turn === 'working' &&
          isSameProcess(each.process, session.process),
      );
    this.last = {
      at: now,
      fresh,
      isRunning: fresh.some((pid) => this.last.fresh.includes(pid)) && !isOthers(),
    };
    return this.last.isRunning;
  }
}
