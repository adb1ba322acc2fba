import type { Agent } from '../agents/agents.answers.js';
import type { AgentRecord } from '../agents/agents.entities.js';
import { checkoutIdIn, detailsOf, type AgentEvent, type Details } from '../agents/agents.events.js';
import { nameKey } from '../common/text.js';
import type { Instant } from '../common/time.js';
import type { Warning } from '../core/shapes.js';
import { pathList, type Notice, type Premise } from '../mail/notices.rules.js';
import { fieldProblem } from '../protocol/problem.js';
import { taskList, type TaskTitle } from '../tasks/tasks.rules.js';

/** The agent as it is once it has called, with the fields left out kept. */
export function activeAgent(
  agent_name: string,
  known: AgentRecord | undefined,
  given: Details,
  now: Instant,
): Agent {
  const roles = given.roles ?? known?.roles;
  const checkout_id = checkoutIdIn(given) ?? known?.checkout_id;
  return {
    agent_name,
    program: given.program ?? known?.program ?? null,
    model: given.model ?? known?.model ?? null,
    task_description: given.task_description ?? known?.task_description ?? null,
    host: given.host ?? known?.host ?? null,
    checkout: given.checkout ?? known?.checkout ?? null,
    branch: given.branch ?? known?.branch ?? null,
    ...(checkout_id && { checkout_id }),
    ...(roles?.length && { roles }),
    status: 'active',
    started_at: known?.started_at ?? now,
    last_active_at: now,
  };
}

/** Running agents with the calls that are not saved yet, given as milliseconds ago. The latest first. */
export function withSightings(
  agents: Agent[],
  sightings: Map<string, number>,
  now: Instant,
): Agent[] {
  const timeOf = ({ last_active_at }: Agent): number => Date.parse(last_active_at!);
  return agents
    .map((agent): Agent => {
      const seen = Date.parse(now) - (sightings.get(nameKey(agent.agent_name)) ?? Infinity);
      if (seen <= timeOf(agent)) return agent;
      return { ...agent, status: 'active', last_active_at: new Date(seen).toISOString() };
    })
    .sort((a, b) => timeOf(b) - timeOf(a));
}

export function sessionStart(agent_name: string, resumed: boolean, given: Details): AgentEvent {
  const data = { agent_name, resumed, ...detailsOf(given) };
  return { type: 'session.started', agent_name, data };
}

export function nameInUse(
  known: AgentRecord | undefined,
  isActive: boolean,
  sessionId: string | undefined,
): Warning[] {
  if (!known?.session_id || !isActive || sessionId === undefined || sessionId === known.session_id)
    return [];
  const detail = `${known.name} is active in another session, with which you now share mail and reservations. If that is not an earlier you, start again under another name.`;
  return [{ code: 'name_in_use', detail }];
}

/** For a token bound to one agent: hooks find an agent by its session id, so taking one takes its identity. */
export function requireOwnSession(owner: string | undefined, agentName: string): void {
  if (owner === undefined || nameKey(owner) === nameKey(agentName)) return;
  throw fieldProblem(
    'forbidden',
    'session_id',
    `This session_id is ${owner}'s, and this token may write only as ${agentName}.`,
    'Give a session_id of your own, or leave it out.',
  );
}

export function taskChange(
  { name, task_description: before }: AgentRecord,
  task_description: string | undefined,
): AgentEvent[] {
  if (task_description === undefined || task_description === before) return [];
  return [
    { type: 'agent.task_changed', agent_name: name, data: { agent_name: name, task_description } },
  ];
}

export type EndCause = Extract<AgentEvent, { type: 'session.ended' }>['data']['cause'];

export function sessionEnd(agent_name: string, cause: EndCause): AgentEvent {
  return {
    type: 'session.ended',
    agent_name: cause === 'requested' ? agent_name : null,
    data: { agent_name, cause },
  };
}

export const timeOutSubject = (seconds: number): string =>
  `Your session ended after ${seconds} silent seconds, and its reservations with it`;

/** An agent that comes back must learn that its files and tasks are no longer its own. */
export function lossNotice(
  to: string,
  subject: string,
  paths: string[],
  tasks: TaskTitle[],
): Notice {
  const parts = [
    paths.length > 0 && `You no longer hold:\n\n${pathList(paths)}`,
    tasks.length > 0 && `You no longer have:\n\n${taskList(tasks)}`,
  ];
  return {
    to,
    importance: 'high',
    subject,
    body_md: parts.filter(Boolean).join('\n\n'),
    advice: [
      ...(paths.length > 0 ? (['expired'] as const) : []),
      ...(tasks.length > 0 ? (['taskLost'] as const) : []),
    ],
    premises: [
      ...paths.map((name): Premise => ({ kind: 'not_held', name })),
      ...tasks.map(({ id }): Premise => ({ kind: 'task_lost', id })),
    ],
  };
}
