import { Injectable } from '@nestjs/common';
import { type Agent, LIVE_STATUSES } from '../agents/agents.answers.js';
import { agentNamed, agentOfSession } from '../agents/agents.lookups.js';
import { agentsProjection } from '../agents/agents.projection.js';
import { listAgents, type Roster } from '../agents/agents.queries.js';
import { Presence } from '../agents/presence.js';
import { activation, requireAgent } from '../agents/roster.js';
import { AgentWriteInput } from '../core/common.inputs.js';
import { Operation } from '../core/operation.js';
import { withWarnings } from '../core/shapes.js';
import { inSteps } from '../files/releasing/steps.js';
import { endReservationsOf, liveReservations } from '../files/reservations/reservations.js';
import { reservationsProjection } from '../files/reservations/reservations.projection.js';
import { readInbox } from '../mail/inbox.queries.js';
import { InboxInput } from '../mail/mail.inputs.js';
import { mailProjection } from '../mail/mail.projection.js';
import { readPinned } from '../mail/pins/pins.js';
import { unreadCount } from '../mail/sending.js';
import { Entrance } from '../projects/entrance.js';
import { LIMITS } from '../protocol/limits.js';
import type { Call, ProjectCall } from '../store/call.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { findReady, searchFor } from '../tasks/claiming/candidates.queries.js';
import { readOwnUnlanded } from '../tasks/outcomes/outcomes.queries.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { listClaimed, listOwnTasks } from '../tasks/tasks.queries.js';
import { type Claimed, withClaims } from '../tasks/tasks.rules.js';
import { withWaits } from '../tasks/waiting/waits-for.js';
import type { Claimer } from '../tasks/who-gets-a-task.rules.js';
import { LooseEnds } from './loose-ends.js';
import { OWN_RESERVATIONS_READ, ownReservationsInBrief } from './own-reservations.rules.js';
import { readableNames } from './readable-names.js';
import { EndAnswer, HeartbeatAnswer, StartAnswer } from './sessions.answers.js';
import { HeartbeatInput, StartInput } from './sessions.inputs.js';
import {
  activeAgent,
  nameInUse,
  requireOwnSession,
  sessionStart,
  taskChange,
  withSightings,
} from './sessions.rules.js';

const OWN_TASKS_SHOWN = 20;

async function freeName(tx: Transaction, candidates: string[], round = 0): Promise<string> {
  const taken = await tx.findAll(candidates.map(agentNamed));
  return (
    candidates.find((_name, index) => !taken[index]) ??
    freeName(tx, readableNames(round + 1), round + 1)
  );
}

async function readWork(
  tx: Transaction,
  claimer: Claimer,
): Promise<Pick<StartAnswer, 'tasks' | 'unlanded' | 'ready_tasks'> & { claimed: Claimed[] }> {
  const [db, { projectId }] = [tx.reading(tasksProjection, reservationsProjection), tx];
  const roster: Roster = [{ ...claimer, state: 'started' }];
  const [tasks, { ready }, claimed, finished] = await together([
    listOwnTasks(db, projectId, claimer.name, OWN_TASKS_SHOWN).then((page) =>
      withWaits(db, projectId, page.tasks, { roster }),
    ),
    findReady(db, projectId, searchFor(claimer), LIMITS.readyTasks),
    listClaimed(db, projectId),
    readOwnUnlanded(db, projectId, claimer.name),
  ]);
  return { tasks, ...finished, ready_tasks: ready.length, claimed };
}

@Injectable()
export class SessionsService {
  constructor(
    private readonly writer: Writer,
    private readonly entrance: Entrance,
    private readonly presence: Presence,
  ) {}

  @Operation({
    name: 'start_session',
    route: 'POST /api/session/start',
    description:
      'Call this first, and again after a restart or compaction. It returns your agent name, pinned messages, your open mail, tasks and reservations, and who else is working.',
    access: 'write',
    actor: 'agent_name',
    findsProject: true,
    tool: true,
    input: StartInput,
    answer: StartAnswer,
  })
  async startSession(input: StartInput, call: Call): Promise<StartAnswer> {
    const candidates = input.agent_name ? [] : readableNames();
    const session = input.session_id === undefined ? undefined : agentOfSession(input.session_id);
    const needs = [...candidates.map(agentNamed), ...(session ? [session] : [])];
    return this.entrance.enter(input, call, needs, async (tx, admission) => {
      const owner = session && (await tx.find(session));
      const known = input.agent_name ? await tx.find(agentNamed(input.agent_name)) : owner;
      const name = known?.name ?? input.agent_name ?? (await freeName(tx, candidates));
      if (call.principal.agentName) requireOwnSession(owner?.name, input.agent_name!);
      const sightings = this.presence.unsavedIn(tx.projectId);
      const claimer = { name, roles: input.roles ?? known?.roles ?? null };
      const [stored, inbox, own, pinned, { claimed, ...work }] = await together([
        listAgents(tx.reading(agentsProjection), tx.projectId, { statuses: LIVE_STATUSES }),
        readInbox(tx.reading(mailProjection), tx.projectId, {
          ...new InboxInput(),
          agent_name: name,
          status: 'open',
        }),
        liveReservations(tx, { agentName: name, limit: OWN_RESERVATIONS_READ }),
        readPinned(tx),
        readWork(tx, claimer),
      ]);
      const running = withSightings(withClaims(stored, claimed), sightings, tx.now);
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
        pinned,
        ...work,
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
    description:
      'End your session when your work is done. Your reservations and claims end; your mail stays.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: AgentWriteInput,
    answer: EndAnswer,
  })
  endSession(input: AgentWriteInput, call: ProjectCall): Promise<EndAnswer> {
    return inSteps(this.writer, call, async (tx) => {
      const known = await requireAgent(tx, input.agent_name);
      const [looseEnds, { reservations, has_more }] = await together([
        LooseEnds.of(tx, [known.name]),
        endReservationsOf(tx, known.name),
      ]);
      const isOver = known.state === 'ended' || known.state === 'retired';
      const tasks = has_more || isOver ? [] : looseEnds.end(known.name, 'requested');
      const reopened = tasks.length > 0 && { reopened: tasks.map(({ id }) => id) };
      const agent: Agent = {
        ...activeAgent(known.name, known, {}, tx.now),
        status: 'ended',
        started_at: known.started_at,
      };
      return { reservations, has_more, answer: (released) => ({ agent, released, ...reopened }) };
    });
  }
}
