import { Injectable } from '@nestjs/common';
import { LIVE_STATUSES } from '../agents/agents.answers.js';
import type { AgentRecord } from '../agents/agents.entities.js';
import { agentNamed } from '../agents/agents.lookups.js';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { actAs, requireAgent } from '../agents/roster.js';
import { groupBy, unique } from '../common/collections.js';
import { Operation } from '../core/operation.js';
import { recordNotice } from '../mail/sending.js';
import type { ProjectCall } from '../store/call.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { leaveTasks } from '../tasks/finishing/left-tasks.rules.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { findLeftTasks } from '../tasks/tasks.queries.js';
import { endSessions } from './end-sessions.js';
import { requireNoneActive, retirement } from './retiring.rules.js';
import { RetireAnswer } from './sessions.answers.js';
import { RetireInput } from './sessions.inputs.js';
import { withSightings } from './sessions.rules.js';

/** A name that never started has no session to end, but tasks may wait for it. */
async function tellOfTasksFor(tx: Transaction, names: string[], by: string): Promise<void> {
  const left = await findLeftTasks(
    tx.reading(agentsProjection, tasksProjection),
    tx.projectId,
    names,
  );
  for (const [name, tasks] of groupBy(left, ({ left_by }) => left_by))
    for (const notice of leaveTasks(name, tasks, 'was retired').notices)
      if (notice.to !== by) recordNotice(tx, notice);
}

@Injectable()
export class RetiringService {
  constructor(
    private readonly writer: Writer,
    private readonly presence: Presence,
  ) {}

  @Operation({
    name: 'retire_agents',
    route: 'POST /api/agents/retire',
    description:
      'Take names that are not active off the lists. They owe no ack, their history stays, and starting again brings one back.',
    access: 'write',
    actor: 'agent_name',
    input: RetireInput,
    answer: RetireAnswer,
  })
  async retireAgents(input: RetireInput, call: ProjectCall): Promise<RetireAnswer> {
    for (;;) {
      const answer = await this.writer.write(call, (tx) => this.retire(tx, input), {
        needs: input.names.map(agentNamed),
        isFinal: (answer) => answer !== undefined,
      });
      if (answer) return answer;
    }
  }

  /** Gives nothing while an idle agent still has reservations to release. */
  private async retire(tx: Transaction, input: RetireInput): Promise<RetireAnswer | undefined> {
    const by = await actAs(tx, input.agent_name);
    const sightings = this.presence.unsavedIn(tx.projectId);
    const [running, ...named] = await together([
      listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: LIVE_STATUSES }),
      ...input.names.map((name) => requireAgent(tx, name, 'names', by)),
    ]);
    const agents = unique(named);
    const retired = agents.map(({ name }) => name);
    requireNoneActive(retired, withSightings(running, sightings, tx.now), by);

    const inState = (wanted: AgentRecord['state']): string[] =>
      agents.filter(({ state }) => state === wanted).map(({ name }) => name);
    const subject = `${by} retired you while you were idle, which ended your session`;
    const subjects = new Map(inState('started').map((name) => [name, subject]));
    if ((await endSessions(tx, inState('started'), 'retired', subjects, by)).length > 0)
      return undefined;
    await tellOfTasksFor(tx, inState('expected'), by);
    tx.record(
      agents.filter(({ state }) => state !== 'retired').map(({ name }) => retirement(name, by)),
    );
    return { retired };
  }
}
