import { Injectable } from '@nestjs/common';
import { LIVE_STATUSES } from '../agents/agents.answers.js';
import { listAgents } from '../agents/agents.queries.js';
import { isSameName } from '../common/text.js';
import { Log } from '../core/log.js';
import type { Sharer } from '../files/files.answers.js';
import { coveredBy } from '../files/patterns/covering.js';
import type { Pattern } from '../files/patterns/pattern.js';
import { ifAffordable } from '../files/patterns/work-budget.js';
import type { UnmergedWork } from '../files/reserving/unmerged-work.js';
import { isUnavailable } from '../protocol/problem.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { listClaimed } from '../tasks/tasks.queries.js';
import { listWithPaths } from './changes.queries.js';
import { isAt } from './standings.rules.js';

@Injectable()
export class ReportedWork implements UnmergedWork {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** The reserve that asks goes ahead in any case, so a failure only leaves its answer shorter. */
  async find(projectId: number, agentName: string, patterns: Pattern[]): Promise<Sharer[]> {
    const db = this.database;
    const [reports, agents, tasks] = await together([
      listWithPaths(db.large.lists, projectId),
      listAgents(db, projectId, { statuses: LIVE_STATUSES }),
      listClaimed(db, projectId),
    ]).catch((error: unknown) => {
      if (!isUnavailable(error)) this.log.failure('Reading unmerged work failed', error);
      return [[], [], []];
    });
    const own = agents.find(({ agent_name }) => isSameName(agent_name, agentName));
    const isCovered = coveredBy(patterns);
    const others: Sharer[] = [];
    for (const report of reports) {
      const { agent_name, branch } = report;
      if (isSameName(agent_name ?? '', agentName) || (own && isAt(report, own))) continue;
      const paths = (await ifAffordable(() => report.paths.filter(isCovered))) ?? [];
      const task = tasks.find((each) => each.agent_name === agent_name);
      const doing =
        task?.subject ?? agents.find((each) => each.agent_name === agent_name)?.task_description;
      // What an agent does now says nothing of a branch that it has left.
      if (paths.length > 0)
        others.push({ agent_name, paths, reason: (!report.unattended && doing) || null, branch });
    }
    return others;
  }
}
