import { Injectable } from '@nestjs/common';
import { isUnavailable } from '../protocol/problem.js';
import { Outdated } from '../store/assumptions.js';
import type { Call } from '../store/call.js';
import { commandOf, type Command } from '../store/command.js';
import type { Wanted } from '../store/lookups.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { lookalikes } from './lookalikes.rules.js';
import {
  KNOWN_NAMES,
  lockedProjectsNamed,
  projectsNamed,
  titleOf,
  type Reached,
} from './projects.queries.js';
import { admit, admitToOwnProject, type Admission } from './projects.rules.js';

export interface ProjectNames {
  project_path: string;
  repo?: string;
}

/** Runs a session's first command in its project, creating or naming that in the same step. */
@Injectable()
export class Entrance {
  /** The projects that this instance is creating, by name. */
  private readonly creating = new Map<string, Promise<unknown>>();

  constructor(private readonly writer: Writer) {}

  async enter<T>(
    { project_path: path, repo }: ProjectNames,
    call: Call,
    needs: Wanted[],
    run: (tx: Transaction, admission: Admission) => Promise<T>,
  ): Promise<T> {
    const { assumptions, principal } = call;
    const names = repo === undefined ? [path] : [path, repo];
    const [reached, own] = await together([
      together(names.map((name) => assumptions.find(projectsNamed(name)))),
      principal.projectId === undefined
        ? undefined
        : assumptions.find(titleOf(principal.projectId)),
    ]);
    const admitBy = ([reachedByPath = [], reachedByRepo = []]: Reached[]): Admission => {
      const given = { path, repo, reachedByPath, reachedByRepo };
      return own ? admitToOwnProject(given, own) : admit(given);
    };
    const planned = admitBy(reached);
    if (planned.projectId !== undefined && planned.events.length === 0) {
      const command = commandOf(call, (tx) => run(tx, planned), { needs });
      return this.writer.submit(planned.projectId, command);
    }

    // Names change only once they are locked, and have been read again.
    const locked = names.map(lockedProjectsNamed);
    const compared = planned.projectId === undefined ? [KNOWN_NAMES] : [];
    const nameAndRun = async (tx: Transaction): Promise<T> => {
      const admission = admitBy(await tx.findAll(locked));
      if (admission.projectId !== planned.projectId) throw new Outdated();
      for (const known of await tx.findAll(compared))
        admission.warnings.push(...lookalikes(admission.name, path, known));
      tx.record(admission.events);
      return run(tx, admission);
    };
    const command = commandOf(call, nameAndRun, { needs: [...locked, ...compared, ...needs] });
    return planned.projectId === undefined
      ? this.create(planned.name, command)
      : this.writer.submit(planned.projectId, command);
  }

  /** Starts that race to create one project wait here, where they keep no connection from others. */
  private async create<T>(name: string, command: Command<T>): Promise<T> {
    const rival = this.creating.get(name);
    if (rival) {
      // An outage refuses all who wait, instead of each in turn.
      await rival.catch((error: unknown) => {
        if (isUnavailable(error)) throw error;
      });
      throw new Outdated();
    }
    const answer = this.writer
      .submitToNewProject(command)
      .finally(() => this.creating.delete(name));
    this.creating.set(name, answer);
    return answer;
  }
}
