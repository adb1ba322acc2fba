import type { Agent } from '../agents/agents.answers.js';
import { groupBy, unique } from '../common/collections.js';
import { quoted } from '../common/plain-text.js';
import { few } from '../common/text.js';
import type { Instant } from '../common/time.js';
import type { Refusal } from '../files/files.answers.js';
import type { BlockedWaiter } from '../files/waiting/blockers.js';
import type { Landing } from '../landings/landings.answers.js';
import { isInTurn } from '../protocol/activity.js';
import { REFUSAL_WORDS } from '../protocol/refusal-words.js';
import type { Claimed } from '../tasks/tasks.rules.js';
import type { Unanswered } from '../threads/threads.answers.js';
import { fewPaths, type Finding, hasLasted, isRunningAgent, titleOf } from './items.rules.js';

// Agents that cannot go on by themselves.

export interface Workers {
  agents: Agent[];
  /** When each one's activity began. */
  activities: { agent_name: string; since: Instant }[];
  claimed: Claimed[];
  waiters: BlockedWaiter[];
  refusals: Refusal[];
  line: Landing[];
  now: Instant;
}

function sinceOf(
  { agent_name, activity, last_active_at }: Agent,
  { activities, now }: Workers,
): Instant {
  return (
    (activity && activities.find((each) => each.agent_name === agent_name)?.since) ??
    last_active_at ??
    now
  );
}

export const dialogs = (workers: Workers): Finding[] =>
  workers.agents
    .filter(({ activity }) => activity === 'needs_person')
    .map((agent) => ({
      kind: 'needs_person',
      about: [agent.agent_name, sinceOf(agent, workers)],
      agent_name: agent.agent_name,
      since: sinceOf(agent, workers),
      detail: 'waits on a permission dialog or a question',
      next: 'Answer it in its own terminal.',
    }));

/** Everyone who waits or was turned away, with the holder and the path. */
const wantsOf = ({
  waiters,
  refusals,
}: Workers): { agent_name: string; holder: string; path: string }[] => [
  ...waiters.flatMap(({ waiter: { agent_name }, blockers }) =>
    blockers.map(({ agent_name: holder, path }) => ({ agent_name, holder, path })),
  ),
  ...refusals.map(({ agent_name, holder, held_path }) => ({ agent_name, holder, path: held_path })),
];

/** One without a watcher counts once it is idle. One that waits for files or for its landing has its reason. */
export function stalls(workers: Workers): Finding[] {
  const { agents, claimed, waiters, line, now } = workers;
  const busy = new Set(
    [...waiters.map(({ waiter }) => waiter), ...line].map(({ agent_name }) => agent_name),
  );
  const wants = wantsOf(workers);
  return agents.flatMap((agent): Finding[] => {
    const { agent_name, activity, status } = agent;
    const since = sinceOf(agent, workers);
    const rests = activity ? !isInTurn(activity) : status === 'idle';
    const [task] = claimed.filter((each) => each.agent_name === agent_name);
    const awaited = wants.filter(({ holder }) => holder === agent_name);
    if (!rests || !hasLasted(since, now) || busy.has(agent_name) || !(task ?? awaited[0]))
      return [];
    const has = [
      task && titleOf(task.task_id, task.subject),
      awaited.length > 0 &&
        `${fewPaths(awaited.map(({ path }) => path))}, wanted by ${few(unique(awaited.map((each) => each.agent_name)))}`,
    ];
    const detail = `${activity ? 'sits at its prompt' : 'is silent'} with ${has.filter(Boolean).join(' and ')}`;
    const next = `See what it last said, and prompt it; or ${task ? 'reopen the task' : 'release the files'}.`;
    return [
      {
        kind: 'stalled',
        about: [agent_name, since],
        agent_name,
        since,
        detail,
        next,
        task_id: task?.task_id,
      },
    ];
  });
}

/** A wait stands for the refusal that led to it. */
export function blocks({ waiters, refusals }: Workers): Finding[] {
  const finding = (
    agent_name: string,
    since: Instant,
    holders: string[],
    words: string,
  ): Finding => ({
    kind: 'blocked',
    about: [agent_name, holders],
    agent_name,
    since,
    detail: `${words}, held by ${few(holders)}`,
    next: 'Ask the holder to release or hand off, or release it yourself.',
  });
  const waiting = waiters.filter(({ blockers }) => blockers.length > 0);
  const isAwaited = ({ agent_name, reservation_id }: Refusal): boolean =>
    waiting.some(
      ({ waiter, blockers }) =>
        waiter.agent_name === agent_name && blockers.some(({ id }) => id === reservation_id),
    );
  const alike = groupBy(
    refusals.filter((each) => !isAwaited(each)),
    ({ agent_name, holder }) => `${agent_name} ${holder}`,
  );
  return [
    ...waiting.map(({ waiter: { agent_name, since }, blockers, heldPaths }) =>
      finding(
        agent_name,
        since,
        unique(blockers.map((held) => held.agent_name)),
        `waits for ${fewPaths(heldPaths)}`,
      ),
    ),
    ...[...alike.values()].map((own) =>
      finding(
        own[0]!.agent_name,
        own.at(-1)!.refused_at,
        [own[0]!.holder],
        `${REFUSAL_WORDS[own[0]!.kind]} ${fewPaths(own.map(({ path }) => path))}`,
      ),
    ),
  ];
}

/** Its agent is the first who owes it. */
export const owedMail = (messages: Unanswered[], agents: Agent[]): Finding[] =>
  messages.map((message) => {
    const { id, sender_name, subject, created_at, awaiting_reply, receipts, ack_required, to } =
      message;
    const lacking = (mark: 'read_at' | 'acked_at'): string[] =>
      receipts
        .filter((each) => !each[mark] && !each.ack_waived && to.includes(each.agent_name))
        .map(({ agent_name }) => agent_name);
    const asked = unique([...awaiting_reply, ...(ack_required ? lacking('acked_at') : [])]);
    const owing = asked.length > 0 ? asked : lacking('read_at');
    const running = owing.filter((name) =>
      agents.some((agent) => agent.agent_name === name && isRunningAgent(agent)),
    );
    return {
      kind: 'unanswered',
      about: id,
      agent_name: owing[0] ?? null,
      since: created_at,
      message,
      detail: `${owing.length > 1 ? `and ${few(owing.slice(1))} have` : 'has'} not ${asked.length > 0 ? 'answered' : 'read'} message ${id} from ${sender_name}, ${quoted(subject, 80)}`,
      next:
        running.length > 0
          ? `Prompt ${few(running)}.`
          : `Start ${few(owing)}; or answer in its place, and retire that name.`,
    };
  });
