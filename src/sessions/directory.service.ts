import { Injectable } from '@nestjs/common';
import { AGENT_STATUSES, LISTED_STATUSES, LIVE_STATUSES } from '../agents/agents.answers.js';
import { listAgents, spelled } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { spellingOf } from '../agents/roster.js';
import { paginate } from '../common/collections.js';
import { NoInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import { withWarnings } from '../core/shapes.js';
import { listLiveReservations } from '../files/reservations/reservations.queries.js';
import { NO_MAIL, readAllCounts, readCounts } from '../mail/inbox.queries.js';
import type { Call, ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { together } from '../store/together.js';
import { readOwnUnlanded } from '../tasks/outcomes/outcomes.queries.js';
import { listClaimed } from '../tasks/tasks.queries.js';
import { withClaims } from '../tasks/tasks.rules.js';
import { listProjects } from './directory.queries.js';
import { OWN_RESERVATIONS_READ, ownReservationsInBrief } from './own-reservations.rules.js';
import { AgentAnswer, AgentsAnswer, ProjectsAnswer } from './sessions.answers.js';
import { AgentInput, AgentsInput } from './sessions.inputs.js';

/** Who and what there is. */
@Injectable()
export class DirectoryService {
  constructor(
    private readonly database: Database,
    private readonly presence: Presence,
  ) {}

  @Operation({
    name: 'list_projects',
    route: 'GET /api/projects',
    description: 'List the projects, latest activity first.',
    access: 'read',
    input: NoInput,
    answer: ProjectsAnswer,
  })
  async listProjects(_input: NoInput, { principal }: Call): Promise<ProjectsAnswer> {
    return { projects: await listProjects(this.database, principal.projectId) };
  }

  @Operation({
    name: 'list_agents',
    route: 'GET /api/agents',
    description: 'List the agents, with their status and task, most recently active first.',
    access: 'read',
    tool: true,
    input: AgentsInput,
    answer: AgentsAnswer,
  })
  async listAgents(
    { status, session_id, counts, live, limit, after_name }: AgentsInput,
    { project }: ProjectCall,
  ): Promise<AgentsAnswer> {
    const allowed = live ? LIVE_STATUSES : status ? AGENT_STATUSES : LISTED_STATUSES;
    const isPaged = limit !== undefined || after_name !== undefined;
    const filter = {
      sessionId: session_id,
      statuses: allowed.filter((each) => each === (status ?? each)),
      page: isPaged ? { afterName: after_name, limit: limit && limit + 1 } : undefined,
    };
    const [, rows, claimed, mailboxes] = await together([
      this.presence.flush(project.id),
      listAgents(this.database, project.id, filter),
      listClaimed(this.database, project.id),
      counts ? readAllCounts(this.database, project.id) : undefined,
    ]);
    const { page, has_more } = paginate(withClaims(rows, claimed), limit ?? Infinity);
    const agents = mailboxes
      ? page.map((agent) => ({ ...agent, counts: mailboxes.get(agent.agent_name) ?? NO_MAIL }))
      : page;
    return limit ? { agents, has_more } : { agents };
  }

  @Operation({
    name: 'get_agent',
    route: 'GET /api/agents/:name',
    description: "Get one agent, with its inbox's counts and its reservations.",
    access: 'read',
    input: AgentInput,
    answer: AgentAnswer,
  })
  async getAgent({ name }: AgentInput, { project }: ProjectCall): Promise<AgentAnswer> {
    const { database } = this;
    const agentName = spelled(project.id, name);
    const [, , agents, claimed, counts, own, finished] = await together([
      this.presence.flush(project.id),
      spellingOf(database, project.id, name, 'name'),
      listAgents(database, project.id, { name }),
      listClaimed(database, project.id, agentName),
      readCounts(database, project.id, agentName),
      listLiveReservations(database, project.id, { agentName, limit: OWN_RESERVATIONS_READ }),
      readOwnUnlanded(database, project.id, agentName),
    ]);
    const { reservations, warnings } = ownReservationsInBrief(own);
    return withWarnings(
      { agent: withClaims(agents, claimed)[0]!, counts, reservations, ...finished },
      warnings,
    );
  }
}
