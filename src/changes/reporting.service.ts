import { Injectable } from '@nestjs/common';
import { LIVE_STATUSES } from '../agents/agents.answers.js';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents } from '../agents/agents.queries.js';
import { requireAgent } from '../agents/roster.js';
import { partition, unique } from '../common/collections.js';
import { Operation } from '../core/operation.js';
import { conflictsWithNamed, holdersIn } from '../files/conflicts/conflicts.rules.js';
import { HoldersAnswer } from '../files/files.answers.js';
import { OverwriteInput } from '../files/files.inputs.js';
import { readPaths } from '../files/patterns/path-reader.js';
import { turnedBack } from '../files/reservations/history.queries.js';
import { reservationsNear } from '../files/reservations/reservations.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import { recordNotice } from '../mail/sending.js';
import { isSamePlace } from '../protocol/place.js';
import type { ProjectCall } from '../store/call.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { DroppedAnswer, ReportedAnswer } from './changes.answers.js';
import type { ReportHeader } from './changes.entities.js';
import { DropInput, ReportInput } from './changes.inputs.js';
import { addReport, deleteReports, endReports, listReportHeaders } from './changes.queries.js';
import { overwriteNotices } from './notices.rules.js';
import { deleteSidesOf, listSidesAround, replaceSides } from './sides.queries.js';
import { settledBy, sidesAfter } from './sides.rules.js';
import {
  endedBy,
  keyOfWork,
  requireOwnReport,
  standingOfReport,
  versionOf,
} from './standings.rules.js';
import { readersOf } from './warnings.rules.js';

const keysOf = (reports: ReportHeader[]): string[] => reports.map(({ key }) => key);

/** Stores a report, and what it has found. */
async function store(
  tx: Transaction,
  input: ReportInput,
  version: string,
  boundTo?: string,
): Promise<void> {
  const [{ projectId, now }, key] = [tx, keyOfWork(input)];
  const agent_name = input.agent_name && (await requireAgent(tx, input.agent_name)).name;
  const report = { ...input, agent_name };
  const [all, stored, running] = await together([
    listReportHeaders(tx.reading(), projectId, version),
    listSidesAround(tx.reading(), projectId, key),
    listAgents(tx.reading(agentsProjection), projectId, { statuses: LIVE_STATUSES }),
  ]);
  const [fresh, expired] = partition(all, ({ is_fresh }) => is_fresh);
  const [[before], rest] = partition(fresh, (standing) => standing.key === key);
  requireOwnReport(boundTo, before);

  const own = standingOfReport(report, version, before, running, now);
  const { gone, landed } = endedBy(report, rest, running, boundTo);
  const others = rest.filter((other) => !other.ended_by && ![...gone, ...landed].includes(other));
  const readers = readersOf(own, running).map((agent) => agent.agent_name);
  const sides = sidesAfter({ report, own, before, others, stored }, readers, now);
  const left = keysOf([...expired, ...gone]);
  tx.effect(
    deleteReports(projectId, [key, ...left]),
    ...endReports(projectId, keysOf(landed), 'landing'),
    ...deleteSidesOf(projectId, [...left.filter((each) => each !== key), ...keysOf(landed)]),
    ...replaceSides(projectId, stored, sides),
  );
  const { files, commits, formerly, uncommitted } = report;
  const paths = unique(files.flatMap(({ path, renamed_to = path }) => [path, renamed_to]));
  const large = { paths, files, commits, formerly, uncommitted, settled: settledBy(report) };
  if (files.length > 0) tx.effect(...addReport({ ...own, ...large, project_id: projectId }));
}

/** Checkouts compare themselves, as that takes git. The service keeps what they found, and tells. */
@Injectable()
export class ReportingService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'report_changes',
    route: 'POST /api/changes/report',
    description:
      "Replace the report of a branch's unmerged changes. Both sides of a new collision get a notice.",
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: ReportInput,
    answer: ReportedAnswer,
  })
  reportChanges(input: ReportInput, call: ProjectCall): Promise<ReportedAnswer> {
    const version = versionOf(input);
    return this.writer.write(call, async (tx) => {
      await store(tx, input, version, call.principal.agentName);
      return { version };
    });
  }

  @Operation({
    name: 'drop_changes',
    route: 'POST /api/changes/drop',
    description:
      'Forget the reports of a checkout, or of one of its branches, whose work is abandoned.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: DropInput,
    answer: DroppedAnswer,
  })
  dropChanges(input: DropInput, call: ProjectCall): Promise<DroppedAnswer> {
    return this.writer.write(call, async (tx) => {
      if (input.agent_name) await requireAgent(tx, input.agent_name);
      const dropped = (await listReportHeaders(tx.reading(), tx.projectId)).filter(
        (each) =>
          each.is_fresh &&
          each.ended_by !== 'drop' &&
          isSamePlace(each, input) &&
          each.branch === (input.branch ?? each.branch),
      );
      for (const report of dropped) requireOwnReport(call.principal.agentName, report);
      tx.effect(
        ...endReports(tx.projectId, keysOf(dropped), 'drop'),
        ...deleteSidesOf(tx.projectId, keysOf(dropped)),
      );
      return { dropped: dropped.length > 0 };
    });
  }

  @Operation({
    name: 'report_overwrite',
    route: 'POST /api/changes/overwrite',
    description:
      'Say that an agent has changed files that others hold, and no hook could deny it. It and they get a notice.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: OverwriteInput,
    answer: HoldersAnswer,
  })
  async reportOverwrite(input: OverwriteInput, call: ProjectCall): Promise<HoldersAnswer> {
    const patterns = await readPaths(input.paths, call, { literal: true });
    return this.writer.write(call, async (tx) => {
      const { name } = await requireAgent(tx, input.agent_name);
      const [[agent], { live }] = await together([
        listAgents(tx.reading(agentsProjection), tx.projectId, { name }),
        reservationsNear(tx, patterns),
      ]);
      const db = tx.reading(reservationsProjection);
      const held = await turnedBack(db, tx.projectId, live, input.ms_ago);
      const conflicts = conflictsWithNamed(name, patterns, held, input.reservation_ids);
      for (const notice of overwriteNotices(agent!, conflicts)) recordNotice(tx, notice);
      return { holders: holdersIn(conflicts) };
    });
  }
}
