import { Injectable } from '@nestjs/common';
import { listAgents } from '../agents/agents.queries.js';
import { spellingOfFilter } from '../agents/roster.js';
import { entry } from '../common/collections.js';
import { Operation } from '../core/operation.js';
import { commonPath } from '../files/patterns/overlap.js';
import { readPaths } from '../files/patterns/path-reader.js';
import { parsePattern, type Pattern } from '../files/patterns/pattern.js';
import { PathError } from '../files/patterns/spelling.js';
import { WorkBudget } from '../files/patterns/work-budget.js';
import { invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { ChangesAnswer, ReportsAnswer } from './changes.answers.js';
import { ChangesInput, ReportsInput } from './changes.inputs.js';
import { findReports, listVersions, listWithPaths } from './changes.queries.js';
import { listing } from './listing.rules.js';

function coveredBy(pattern: Pattern): (path: string) => boolean {
  const [budget, known] = [new WorkBudget(), new Map<string, boolean>()];
  const covers = (path: string): boolean => {
    try {
      const file = parsePattern(`./${path}`, { literal: true, budget });
      return commonPath(pattern, file, budget) !== undefined;
    } catch (error) {
      if (error instanceof PathError) return false;
      throw error;
    }
  };
  return (path) => entry(known, path, () => covers(path));
}

@Injectable()
export class ChangesService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_changes',
    route: 'GET /api/changes',
    description:
      "List each checkout's unmerged changes, and where yours will conflict with another's or are behind the target branch (stale).",
    access: 'read',
    actor: 'agent_name',
    tool: true,
    input: ChangesInput,
    answer: ChangesAnswer,
  })
  async listChanges(
    { agent_name: name, path, host, checkout, limit }: ChangesInput,
    call: ProjectCall,
  ): Promise<ChangesAnswer> {
    if ((host === undefined) !== (checkout === undefined))
      throw invalidField('checkout', 'host and checkout go together.', 'Give both, or agent_name.');
    const [db, projectId] = [this.database, call.project.id];
    const [[pattern], , agents, reports] = await together([
      readPaths(path === undefined ? [] : [path], call, { field: 'path' }),
      spellingOfFilter(db, projectId, name, 'agent_name'),
      name === undefined ? [] : listAgents(db, projectId, { name }),
      listWithPaths(db.large.lists, projectId),
    ]);
    const viewer = checkout === undefined ? agents[0] : { host, checkout };
    return listing(reports, viewer, pattern ? coveredBy(pattern) : () => true, limit);
  }

  @Operation({
    name: 'list_change_reports',
    route: 'GET /api/changes/reports',
    description:
      'For a checkout that compares itself: which reports stand, and some of them whole.',
    access: 'read',
    input: ReportsInput,
    answer: ReportsAnswer,
  })
  async listChangeReports(input: ReportsInput, { project }: ProjectCall): Promise<ReportsAnswer> {
    const [versions, reports] = await together([
      listVersions(this.database, project.id),
      input.versions.length > 0
        ? findReports(this.database.large.bulk, project.id, input.versions)
        : [],
    ]);
    return { versions, reports };
  }
}
