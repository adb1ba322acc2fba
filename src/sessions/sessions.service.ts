import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agents.answers.js';
import { agentsProjection } from '../agents/agents.projection.js';
import { findAgentOfSession, listAgents } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { activation, findAgent, requireAgent } from '../agents/roster.js';
import { AgentWriteInput } from '../core/common.inputs.js';
import { Operation, type Call, type ProjectCall } from '../core/operation.js';
import { withWarnings } from '../core/shapes.js';
import { endReservationsOf, liveReservations } from '../files/reservations/reservations.js';
import { inSteps } from '../files/releasing/steps.js';
import { readInbox } from '../mail/inbox.queries.js';
import { InboxInput } from '../mail/mail.inputs.js';
import { mailProjection } from '../mail/mail.projection.js';
import { unreadCount } from '../mail/sending.js';
import { ProjectsService } from '../projects/projects.service.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { OWN_RESERVATIONS_READ, ownReservationsInBrief } from './own-reservations.rules.js';
import { readableNames } from './readable-names.js';
import { EndAnswer, HeartbeatAnswer, StartAnswer } from './sessions.answers.js';
import { HeartbeatInput, StartInput } from './sessions.inputs.js';
import {
  activeAgent,
  nameInUse,
  requireOwnSession,
  sessionEnd,
  sessionStart,
  taskChange,
} from './sessions.rules.js';

async function chooseName(
  tx: Transaction,
  { agent_name, session_id }: StartInput,
): Promise<string> {
  const known =
    agent_name ??
    (session_id &&
      (await findAgentOfSession(tx.reading(agentsProjection), tx.projectId, session_id)));
  if (known) return known;
  for (const names = readableNames(); ;) {
    const name = names.next().value;
    if (!(await findAgent(tx, name))) return name;
  }
}

@Injectable()
export class SessionsService {
  constructor(
    private readonly writer: Writer,
    private readonly projects: ProjectsService,
    private readonly presence: Presence,
  ) {}

  @Operation({
    name: 'start_session',
    route: 'POST /api/session/start',
    description:
      'Call this first, and again after a restart or compaction. It returns your agent name, your open mail, your reservations and who else is working.',
    access: 'write',
    actor: 'agent_name',
    findsProject: true,
    tool: true,
    input: StartInput,
    answer: StartAnswer,
  })
  async startSession(input: StartInput, call: Call): Promise<StartAnswer> {
    await this.presence.flush();
    return this.projects.enter(input, call, async (tx, admission) => {
      const asked = await chooseName(tx, input);
      if (call.principal.agentName && input.session_id) {
        const owner = await findAgentOfSession(
          tx.reading(agentsProjection),
          tx.projectId,
          input.session_id,
        );
        requireOwnSession(owner, asked);
      }
      const known = await findAgent(tx, asked);
      const name = known?.name ?? asked;
      const [running, inbox, own] = await Promise.all([
        listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: ['active', 'idle'] }),
        readInbox(tx.reading(mailProjection), tx.projectId, {
          ...new InboxInput(),
          agent_name: name,
          status: 'open',
        }),
        liveReservations(tx, { agentName: name, limit: OWN_RESERVATIONS_READ }),
      ]);
      const { reservations, warnings } = ownReservationsInBrief(own);
      const resumed = known?.has_started ?? false;
      tx.record([sessionStart(name, resumed, input)]);

      const project = { name: admission.name, created: admission.projectId === undefined };
      const agents = running.filter(({ agent_name }) => agent_name !== name);
      const isActive = running.some(
        ({ agent_name, status }) => agent_name === name && status === 'active',
      );
      const answer = {
        project,
        agent: activeAgent(name, known, input, tx.now),
        resumed,
        inbox,
        reservations,
        agents,
      };
      return withWarnings(answer, [
        ...admission.warnings,
        ...warnings,
        ...nameInUse(known, isActive, input.session_id),
      ]);
    });
  }

  @Operation({
    name: 'heartbeat',
    route: 'POST /api/session/heartbeat',
    description: 'Show that you are still there, and say what you are working on now.',
    access: 'write',
    actor: 'agent_name',
    input: HeartbeatInput,
    answer: HeartbeatAnswer,
  })
  heartbeat(input: HeartbeatInput, call: ProjectCall): Promise<HeartbeatAnswer> {
    return this.writer.write(call, async (tx) => {
      const known = await requireAgent(tx, input.agent_name);
      tx.record([...activation(known), ...taskChange(known, input.task_description)]);
      return {
        agent: activeAgent(known.name, known, input, tx.now),
        unread: await unreadCount(tx, known.name),
      };
    });
  }

  @Operation({
    name: 'end_session',
    route: 'POST /api/session/end',
    description: 'End your session when your work is done. Your reservations end; your mail stays.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: AgentWriteInput,
    answer: EndAnswer,
  })
  endSession(input: AgentWriteInput, call: ProjectCall): Promise<EndAnswer> {
    return inSteps(this.writer, call, async (tx) => {
      const known = await requireAgent(tx, input.agent_name);
      const { reservations, has_more } = await endReservationsOf(tx, known.name, known.name);
      if (!has_more && known.state !== 'ended') tx.record([sessionEnd(known.name, 'requested')]);
      const agent: Agent = {
        ...activeAgent(known.name, known, {}, tx.now),
        status: 'ended',
        started_at: known.started_at,
      };
      return { reservations, has_more, answer: (released) => ({ agent, released }) };
    });
  }
}
