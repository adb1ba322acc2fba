import type { Caller } from '../../api/contract.js';
import { groupBy } from '../../common/collections.js';
import { millisecondsBetween } from '../../common/time.js';
import type { Reservation } from '../../files/files.answers.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { lostMeanwhile, tasksLost } from '../../wording/hook-texts.js';
import { wasRefused } from '../system/failure.js';
import type { ProjectHook } from './hook.js';

/** By the service's clock, which this machine's need not agree with. */
const secondsLeft = ({ agent }: StartAnswer, { expires_at }: Reservation): number =>
  Math.ceil(millisecondsBetween(agent.last_active_at!, expires_at) / 1000);

async function claimAgain(call: Caller, start: StartAnswer, task_id: number): Promise<void> {
  const { agent_name } = start.agent;
  const { task, reservations } = await call('claim_task', { agent_name, task_id });
  start.tasks = [task!, ...start.tasks.filter(({ id }) => id !== task_id)];
  start.reservations.push(...reservations);
}

/** Reservations that were made together are taken back all or none. */
async function reserveAgain(call: Caller, start: StartAnswer, group: Reservation[]): Promise<void> {
  const { exclusive, reason, turn_scope } = group[0]!;
  const { reservations } = await call('reserve_files', {
    agent_name: start.agent.agent_name,
    paths: group.map(({ path }) => path),
    files: group.filter(({ is_file }) => is_file).map(({ path }) => path),
    exclusive,
    turn_scope,
    reason: reason ?? undefined,
    ttl_seconds: Math.max(1, ...group.map((each) => secondsLeft(start, each))),
  });
  start.reservations.push(...reservations);
}

async function refusedAmong<T>(items: T[], take: (item: T) => Promise<void>): Promise<T[]> {
  const refused: T[] = [];
  for (const item of items) {
    await take(item).catch((error: unknown) => {
      if (!wasRefused(error)) throw error;
      refused.push(item);
    });
  }
  return refused;
}

/** Adds to a start what the session lost when it ended. Gives what must be said of the rest. */
export async function takeBack(
  { actor, call }: ProjectHook,
  start: StartAnswer,
): Promise<string[]> {
  const { released = [], reopened = [] } = actor.session.lost ?? {};
  if (released.length + reopened.length === 0) return [];
  const groups = groupBy(
    released.filter((each) => !each.task_id && secondsLeft(start, each) > 0),
    ({ created_at, exclusive, turn_scope }) => `${created_at} ${exclusive} ${turn_scope}`,
  );
  if (released.some(({ turn_scope }) => turn_scope)) actor.append({ type: 'turn-reserved' });
  const tasks = await refusedAmong(reopened, (id) => claimAgain(call, start, id));
  const lost = await refusedAmong([...groups.values()], (each) => reserveAgain(call, start, each));
  actor.append({ type: 'work-taken-back' });
  return [
    ...(tasks.length > 0 ? [tasksLost(tasks)] : []),
    ...(lost.length > 0 ? [lostMeanwhile(lost.flat().map(({ path }) => path))] : []),
  ];
}
