import { Injectable } from '@nestjs/common';
import { saveActivity } from '../agents/activity.queries.js';
import { listAgents } from '../agents/agents.queries.js';
import { spellingOf } from '../agents/roster.js';
import { Operation } from '../core/operation.js';
import { LIMITS } from '../protocol/limits.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { Reactor } from '../store/reactor.js';
import { together } from '../store/together.js';
import { ActivityAnswer } from './sessions.answers.js';
import { ActivityInput } from './sessions.inputs.js';

@Injectable()
export class ActivityService {
  constructor(
    private readonly database: Database,
    private readonly reactor: Reactor,
  ) {}

  @Operation({
    name: 'report_activity',
    route: 'POST /api/session/activity',
    description: `Say what an agent is doing, for the next ${LIMITS.activitySeconds} seconds. While it is working, its reservations are renewed unless someone waits for them.`,
    access: 'write',
    actor: 'agent_name',
    isUnattended: true,
    input: ActivityInput,
    answer: ActivityAnswer,
  })
  async reportActivity(
    { agent_name, activity }: ActivityInput,
    { project, assumptions }: ProjectCall,
  ): Promise<ActivityAnswer> {
    const { database } = this;
    // It writes without the lock, which would have confirmed the project.
    await assumptions.confirm();
    const [, isNews, [agent]] = await together([
      spellingOf(database, project.id, agent_name),
      saveActivity(database, project.id, agent_name, activity),
      listAgents(database, project.id, { name: agent_name }),
    ]);
    if (isNews) this.reactor.wake(project.id);
    return { agent: agent! };
  }
}
