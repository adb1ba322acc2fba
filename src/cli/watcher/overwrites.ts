import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Report } from '../../changes/changes.answers.js';
import { isSameName } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Snapshot } from '../changes/survey.js';
import {
  deniedAmong,
  exclusiveReservationsOn,
  heldFilesOf,
  tidied,
  timeSince,
} from '../guard/clashes.js';
import type { Clash } from '../guard/denial.rules.js';
import { inShellSince, type Session, takenNames, type ToolRun } from '../session/session.state.js';
import { neighboursOf } from '../session/sessions.js';
import { wasTold } from '../session/telling.rules.js';
import { callsIn, type Watched } from './watched.js';

/** A file's clock ticks more coarsely than a hook's. */
const SLACK_MS = 20;

interface Written {
  result?: string;
  at: number;
}

/** When it last changed, which unlike its modification time no command can set. Its folder's, if it is gone. */
function changeTimeOf(path: string): number {
  try {
    return lstatSync(path).ctimeMs;
  } catch {
    return dirname(path) === path ? 0 : changeTimeOf(dirname(path));
  }
}

const covers = ({ from, until }: ToolRun, at: number): boolean =>
  at >= from - SLACK_MS && at <= until + SLACK_MS;

/** Whether the holder works in this checkout too, and was running a tool then. */
const mayBeHolders = (session: Session, holder: string, at: number): boolean =>
  neighboursOf(session)
    .filter((other) => takenNames(other).some((name) => isSameName(name, holder)))
    .some(
      (other) =>
        inShellSince(other, at) <= at + SLACK_MS || other.toolRuns.some((run) => covers(run, at)),
    );

const subjectOf = ({ path, reservation }: Clash): string =>
  `${reservation.id} ${reservation.created_at} ${path}`;

/** Finds the reserved files that the session changed unchecked: by a tool that did not say so, or whose hook did not answer. */
export class Overwrites {
  private written = new Map<string, Written>();
  private last?: Snapshot;
  private checkedUntil = 0;

  constructor(private readonly root: string) {}

  /** The watched session's tool runs had ended before the snapshot was taken. */
  async check(watched: Watched, snapshot: Snapshot, others: Report[]): Promise<void> {
    this.note(snapshot);
    // After the clock was set back, later runs have earlier times.
    const now = Date.now();
    if (this.checkedUntil > now) this.checkedUntil = 0;
    const fresh = watched.session.toolRuns.filter(
      ({ wasChecked, until }) => !wasChecked && until > this.checkedUntil && until <= now,
    );
    for (const run of fresh) await this.checkRun(watched, run, others);
    this.checkedUntil = Math.max(this.checkedUntil, ...fresh.map(({ until }) => until));
  }

  private async checkRun(watched: Watched, run: ToolRun, others: Report[]): Promise<void> {
    const { actor, session } = watched;
    const { project } = session;
    const files = new Map(
      [...this.written]
        .filter(([, { at }]) => covers(run, at))
        .map(([path, written]) => [tidied(path), written]),
    );
    // They may have changed hands since.
    const writtenAt = Math.max(...[...files.values()].map(({ at }) => at));
    const call = callsIn(project);
    const ownNames = actor.knownNames;
    const held = await exclusiveReservationsOn(call, [...files.keys()], writtenAt);
    const clashes = held.map((conflict): Clash => {
      const effect = { path: join(this.root, conflict.path), kind: 'write' } as const;
      return { ...conflict, effect, project, ownNames };
    });
    const overwritten = (await deniedAmong(call, clashes))
      .filter((clash) => {
        const written = files.get(tidied(clash.path));
        if (!written || wasTold(actor.state, 'overwrite', subjectOf(clash))) return false;
        const holder = clash.reservation.agent_name;
        const isMerged = others.some(
          (report) =>
            report.agent_name === holder &&
            report.files.some(({ result }) => result === written.result),
        );
        return !isMerged && !mayBeHolders(session, holder, written.at);
      })
      .slice(0, LIMITS.pathsPerCall);
    if (overwritten.length === 0) return;
    const facts = { ...heldFilesOf(overwritten), ms_ago: timeSince(writtenAt) };
    await call('report_overwrite', { agent_name: session.name!, ...facts });
    actor.firstTime('overwrite', overwritten, subjectOf);
  }

  /** A file that git has only touched, or changed by a switch of branch or base, was not written. */
  private note(snapshot: Snapshot): void {
    const { last, written: before } = this;
    const hasMoved =
      last !== undefined &&
      (last.base !== snapshot.base ||
        (last.branch !== snapshot.branch && last.head !== snapshot.head));
    const results = new Map<string, string | undefined>(
      [...before.keys()].map((path) => [path, undefined]),
    );
    const changed = [...snapshot.ignored, ...snapshot.files].slice(0, LIMITS.reportFiles);
    for (const { path, renamed_to = path, result = 'unknown' } of changed)
      results.set(path, result).set(renamed_to, result);
    this.written = new Map(
      [...results]
        .map(([path, result]): [string, Written] => {
          const known = before.get(path);
          if (known && known.result === result) return [path, known];
          return [path, { result, at: hasMoved ? 0 : changeTimeOf(join(this.root, path)) }];
        })
        .filter(([, { result, at }]) => result !== undefined || at > this.checkedUntil),
    );
    this.last = snapshot;
  }
}
