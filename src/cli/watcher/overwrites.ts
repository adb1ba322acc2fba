import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Report } from '../../changes/changes.answers.js';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import { digestOf } from '../system/short-digest.js';
import { isSameName } from '../../common/text.js';
import type { Snapshot } from '../changes/survey.js';
import { Actor } from '../identity/actor.js';
import { neighboursOf } from '../identity/sessions.js';
import { Turn, type ToolRun } from '../identity/turn.js';
import {
  binding,
  exclusiveReservationsOn,
  tidied,
  timeSince,
} from '../workspace/others-reservations.js';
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
function mayBeHolders({ facts }: Watched, holder: string, at: number): boolean {
  return neighboursOf(facts)
    .map(({ id }) => new Actor(id))
    .filter((actor) => actor.takenNames().some((name) => isSameName(name, holder)))
    .map((actor) => new Turn(actor))
    .some(
      (turn) =>
        (turn.inShellSince ?? Infinity) <= at + SLACK_MS ||
        turn.toolRuns().some((run) => covers(run, at)),
    );
}

/** Finds the reserved files that the session changed unchecked: by a command that did not say so, or during a lapse. */
export class Overwrites {
  private written = new Map<string, Written>();
  private last?: Snapshot;
  private checkedUntil = 0;

  constructor(private readonly root: string) {}

  /** `runs` had ended before the snapshot was taken. */
  async check(
    watched: Watched,
    snapshot: Snapshot,
    runs: ToolRun[],
    others: Report[],
  ): Promise<void> {
    this.note(snapshot);
    const fresh = runs.filter(({ kind, until }) => kind !== 'edit' && until > this.checkedUntil);
    for (const run of fresh) await this.checkRun(watched, run, others);
    this.checkedUntil = Math.max(this.checkedUntil, ...fresh.map(({ until }) => until));
  }

  private async checkRun(watched: Watched, run: ToolRun, others: Report[]): Promise<void> {
    const { actor, facts } = watched;
    const files = new Map(
      [...this.written]
        .filter(([, { at }]) => covers(run, at))
        .map(([path, written]) => [tidied(path), written]),
    );
    // They may have changed hands since.
    const writtenAt = Math.max(...[...files.values()].map(({ at }) => at));
    const call = callsIn(facts.project);
    const ownNames = actor.takenNames();
    const held = await exclusiveReservationsOn(call, [...files.keys()], writtenAt);
    const conflicts = (await binding(call, facts.project, held))
      .filter(({ path, reservation: { id, agent_name, created_at } }) => {
        const written = files.get(tidied(path));
        if (!written || ownNames.some((name) => isSameName(name, agent_name))) return false;
        const isMerged = others.some(
          (report) =>
            report.agent_name === agent_name &&
            report.files.some(({ result }) => result === written.result),
        );
        return (
          !isMerged &&
          !mayBeHolders(watched, agent_name, written.at) &&
          !actor.session.has(markOf(id, created_at, path))
        );
      })
      .slice(0, LIMITS.pathsPerCall);
    if (conflicts.length > 0) {
      await call('report_overwrite', {
        agent_name: facts.name!,
        paths: unique(conflicts.map(({ path }) => `./${tidied(path)}`)),
        reservation_ids: unique(conflicts.map(({ reservation }) => reservation.id)),
        ms_ago: timeSince(writtenAt),
      });
    }
    for (const { path, reservation } of conflicts)
      actor.session.touch(markOf(reservation.id, reservation.created_at, path));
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

const markOf = (...reservationAndPath: unknown[]): string =>
  `overwrote-${digestOf(reservationAndPath)}`;
