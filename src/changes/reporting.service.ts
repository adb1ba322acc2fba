import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents } from '../agents/agents.queries.js';
import { requireAgent } from '../agents/roster.js';
import { unique } from '../common/collections.js';
import { Operation } from '../core/operation.js';
import { conflictsWithNamed, holdersIn } from '../files/conflicts/conflicts.rules.js';
import { HoldersAnswer } from '../files/files.answers.js';
import { OverwriteInput } from '../files/files.inputs.js';
import { readPaths } from '../files/patterns/path-reader.js';
import { turnedBack } from '../files/reservations/history.queries.js';
import { reservationsNear } from '../files/reservations/reservations.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import { recordNotice } from '../mail/sending.js';
import type { ProjectCall } from '../store/call.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { DroppedAnswer, ReportedAnswer } from './changes.answers.js';
import type { Standing } from './changes.entities.js';
import { DropInput, ReportInput } from './changes.inputs.js';
import { addReport, keepOnly, listStandings, updateStandings } from './changes.queries.js';
import { afterReport, keyOf, requireOwnReport, versionOf, without } from './standings.rules.js';
import { overwriteNotices, warn } from './warnings.rules.js';

const reportAt = (key: string, standings: Standing[]): Standing | undefined =>
  standings.find((standing) => standing.key === key);

/** Leaves these reports and no others, and writes those that have changed. */
function save(tx: Transaction, before: Standing[], after: Standing[]): void {
  const stored = new Map(before.map((standing) => [standing.key, standing]));
  const changed = after.filter((each) => !isDeepStrictEqual(each, stored.get(each.key)));
  const keys = after.map(({ key }) => key);
  tx.effect(keepOnly(tx.projectId, keys), ...updateStandings(tx.projectId, changed));
}

/** Checkouts compare themselves, as that takes git. The service keeps what they found, and tells. */
@Injectable()
export class ReportingService {
  constructor(private readonly writer: Writer) {}

  @Operation({
    name: 'report_changes',
    route: 'POST /api/changes/report',
    description:
      "Replace a checkout's report of its unmerged changes. Both sides of a new collision get a notice.",
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: ReportInput,
    answer: ReportedAnswer,
  })
  reportChanges(input: ReportInput, call: ProjectCall): Promise<ReportedAnswer> {
    const { files } = input;
    const paths = unique(files.flatMap(({ path, renamed_to = path }) => [path, renamed_to]));
    const [key, version] = [keyOf(input), versionOf(input)];
    return this.writer.write(call, async (tx) => {
      const agent_name = input.agent_name && (await requireAgent(tx, input.agent_name)).name;
      const [before, running] = await together([
        listStandings(tx.reading(), tx.projectId),
        listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: ['active', 'idle'] }),
      ]);
      const { agentName: boundTo } = call.principal;
      requireOwnReport(boundTo, reportAt(key, before));
      const after = afterReport(before, { ...input, agent_name }, running, tx.now, boundTo);
      const { standings, notices } = warn(after, key, running);
      const own = reportAt(key, standings);
      const others = standings.filter((standing) => standing !== own);
      save(tx, before, others);
      if (own) tx.effect(...addReport({ ...own, project_id: tx.projectId, paths, files }));
      for (const notice of notices) recordNotice(tx, notice);
      return { version };
    });
  }

  @Operation({
    name: 'drop_changes',
    route: 'POST /api/changes/drop',
    description: 'Forget the report of a checkout whose work is abandoned.',
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: DropInput,
    answer: DroppedAnswer,
  })
  dropChanges(input: DropInput, call: ProjectCall): Promise<DroppedAnswer> {
    const key = keyOf(input);
    return this.writer.write(call, async (tx) => {
      if (input.agent_name) await requireAgent(tx, input.agent_name);
      const before = await listStandings(tx.reading(), tx.projectId);
      requireOwnReport(call.principal.agentName, reportAt(key, before));
      const left = without(before, (standing) => standing.key === key);
      // With no agent to tell, it only forgets what was told of that report.
      save(tx, before, warn(left, key, []).standings);
      return { dropped: left.length < before.length };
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
