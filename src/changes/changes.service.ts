import { Injectable } from '@nestjs/common';
import { listAgents } from '../agents/agents.queries.js';
import { spellingOfFilter } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import { coveredBy } from '../files/patterns/covering.js';
import { readPaths } from '../files/patterns/path-reader.js';
import { invalidField } from '../protocol/problem.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { listUnlanded } from '../tasks/outcomes/outcomes.queries.js';
import { ChangesAnswer, ReportsAnswer } from './changes.answers.js';
import { ChangesInput, ReportsInput } from './changes.inputs.js';
import { findReports, keysNear, listVersions, listWithPaths } from './changes.queries.js';
import { listing, type Viewer } from './listing.rules.js';
import { listSides } from './sides.queries.js';

@Injectable()
export class ChangesService {
  constructor(private readonly database: Database) {}

  @Operation({
    name: 'list_changes',
    route: 'GET /api/changes',
    description:
      "List each branch's unmerged changes, and where yours will conflict with another's or are behind the target branch (stale).",
    access: 'read',
    actor: 'agent_name',
    tool: true,
    input: ChangesInput,
    answer: ChangesAnswer,
  })
  async listChanges(
    { agent_name: name, path, host, checkout, checkout_id, limit }: ChangesInput,
    call: ProjectCall,
  ): Promise<ChangesAnswer> {
    if ((host === undefined) !== (checkout === undefined))
      throw invalidField('checkout', 'host and checkout go together.', 'Give both, or agent_name.');
    const [db, projectId] = [this.database, call.project.id];
    const place = { host, checkout, checkout_id };
    const keys = (name ?? checkout) === undefined ? undefined : keysNear(projectId, name, place);
    const [[pattern], , [agent], reports, sides] = await together([
      readPaths(path === undefined ? [] : [path], call, { field: 'path' }),
      spellingOfFilter(db, projectId, name, 'agent_name'),
      name === undefined ? [] : listAgents(db, projectId, { name }),
      listWithPaths(db.large.lists, projectId),
      listSides(db.large.lists, projectId, keys),
    ]);
    const viewer: Viewer | undefined =
      checkout === undefined
        ? agent && { ...agent, isAgent: true }
        : { ...place, agent_name: agent?.agent_name };
    return listing({ reports, sides }, viewer, pattern ? coveredBy([pattern]) : () => true, limit);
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
    const [versions, unlanded, reports] = await together([
      listVersions(this.database, project.id),
      listUnlanded(this.database, project.id),
      input.versions.length > 0
        ? findReports(this.database.large.bulk, project.id, input.versions)
        : [],
    ]);
    return { versions, reports, unlanded };
  }
}
