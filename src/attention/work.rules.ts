import type { Agent } from '../agents/agents.answers.js';
import type { Standing } from '../changes/changes.entities.js';
import { groupBy } from '../common/collections.js';
import { quoted, shownPath } from '../common/plain-text.js';
import { type Instant, millisecondsBetween } from '../common/time.js';
import type { Landing } from '../landings/landings.answers.js';
import { type ConflictAhead, type ConflictSide, nameOfSide } from '../protocol/conflicts.js';
import { linesInBrief } from '../protocol/line-ranges.js';
import { isSamePlace } from '../protocol/place.js';
import type { WaitsFor } from '../tasks/tasks.answers.js';
import { waitsForAgent } from '../tasks/waiting/waits-for.rules.js';
import type { Candidate } from '../tasks/who-gets-a-task.rules.js';
import type { FinishedWork, LostTask } from './attention.queries.js';
import { few, fewPaths, type Finding, hasLasted, titleOf } from './items.rules.js';

// Work that is stuck on its way to the target.

/** Work that was turned back longer ago has been dealt with in some other way, or given up. */
const TURNED_BACK_MS = 3 * 86_400_000;

export const lostTasks = (tasks: LostTask[]): Finding[] =>
  tasks.map(({ id, subject, state, agent_name, updated_at, awaited_by }) => ({
    ...{ kind: 'stranded', about: [id, updated_at], since: updated_at, task_id: id },
    agent_name: state === 'failed' ? agent_name : null,
    detail: `${state === 'failed' && agent_name ? `has failed at ${titleOf(id, subject)}` : `${titleOf(id, subject)} was ${state}`}${awaited_by.length > 0 ? `, so ${awaited_by.length > 1 ? 'tasks' : 'task'} ${few(awaited_by)} cannot run` : ''}`,
    next: `Reopen it, or ${awaited_by.length > 0 ? 'change or cancel what comes after it' : 'cancel it'}.`,
  }));

/** One item for all the tasks that lack the same taker. An agent that has ended is not waited for. */
export function tasksWithoutTaker(tasks: Candidate[], agents: Agent[], now: Instant): Finding[] {
  const running = agents
    .filter(({ status }) => status === 'active' || status === 'idle')
    .map(({ agent_name, roles = [] }) => ({ name: agent_name, roles }));
  const lacking = tasks.flatMap((task) => {
    const [wait] = waitsForAgent(task, running);
    const hasGone =
      wait?.kind === 'agent' &&
      agents.some(({ agent_name, status }) => agent_name === wait.agent_name && status === 'ended');
    return wait && (hasGone || hasLasted(task.updated_at, now))
      ? { task, taker: takerOf(wait) }
      : [];
  });
  return [...groupBy(lacking, ({ taker }) => taker)].map(([taker, own]) => {
    const { id, subject, updated_at } = own[0]!.task;
    return {
      ...{ kind: 'stranded', about: taker, agent_name: null, since: updated_at, task_id: id },
      detail: `${titleOf(id, subject)} ${own.length > 1 ? `and ${own.length - 1} more wait` : 'waits'} for ${taker}, and none is running`,
      next: 'Start one, or give the task to another.',
    };
  });
}

function takerOf(wait: WaitsFor): string {
  const other = 'other_than' in wait && wait.other_than ? ` other than ${wait.other_than}` : '';
  if (wait.kind === 'role') return `an agent with the role ${wait.role}${other}`;
  return wait.kind === 'agent' && !other ? `an agent named ${wait.agent_name}` : `an agent${other}`;
}

const isSameWork = (a: Landing, b: Landing): boolean =>
  a.commit === b.commit ||
  (a.clone === b.clone && a.branch === b.branch) ||
  a.task_ids.some((id) => b.task_ids.includes(id));

/** The landings that were turned back, and not tried again since. */
export const turnedBack = (line: Landing[], recent: Landing[], now: Instant): Landing[] =>
  recent.filter(
    (each) =>
      each.state !== 'landed' &&
      millisecondsBetween(each.updated_at, now) < TURNED_BACK_MS &&
      ![...line, ...recent].some((later) => later.id > each.id && isSameWork(each, later)),
  );

const isWorking = (agents: Agent[], name: string | null): boolean =>
  agents.some(({ agent_name, activity }) => agent_name === name && activity === 'working');

/** An agent that is still working has been told, and is likely mending it. */
export function failedLandings(
  landings: Landing[],
  agents: Agent[],
  reports: Standing[],
  landedTasks: number[],
): Finding[] {
  const isOver = ({ clone, branch, task_ids }: Landing): boolean =>
    (task_ids.length > 0 && task_ids.every((id) => landedTasks.includes(id))) ||
    reports.some((each) => each.ended_by && each.clone === clone && each.branch === branch);
  return landings
    .filter((landing) => !isOver(landing) && !isWorking(agents, landing.agent_name))
    .map(
      ({
        id,
        agent_name,
        state,
        branch,
        commit,
        target,
        host,
        clone,
        files,
        detail,
        updated_at,
        task_ids,
      }) => {
        const why =
          { conflict: `it conflicts in ${fewPaths(files)}`, failed: 'the check has failed' }[
            state as string
          ] ?? quoted(detail ?? '', 200);
        const checkout =
          reports.find((each) => each.clone === clone && each.branch === branch)?.checkout ??
          agents.find((each) => each.agent_name === agent_name && each.host === host)?.checkout;
        return {
          ...{
            kind: 'failed_landing',
            about: id,
            agent_name,
            since: updated_at,
            landing_id: id,
            task_id: task_ids[0],
            host,
            checkout,
            branch,
          },
          detail: `could not land ${shownPath(branch || commit.slice(0, 12), 100)} on ${shownPath(target, 100)}: ${why}`,
          next:
            state === 'conflict' || state === 'failed'
              ? 'Have it mend that, and land again.'
              : 'Remove the cause, and land again.',
        };
      },
    );
}

/** `landings` are those in line and those that were turned back. An agent that has just finished may be about to land. */
export const unlandedWork = (
  work: FinishedWork[],
  landings: Landing[],
  agents: Agent[],
  now: Instant,
): Finding[] =>
  work
    .filter(
      ({ task_id, agent_name, at }) =>
        !landings.some(({ task_ids }) => task_ids.includes(task_id)) &&
        (hasLasted(at, now) || !isWorking(agents, agent_name)),
    )
    .map(({ task_id, subject, agent_name, at, host, checkout, branch }) => ({
      ...{
        kind: 'unlanded',
        about: [task_id, at],
        agent_name,
        since: at,
        task_id,
        host,
        checkout,
        branch,
      },
      detail: `has finished ${titleOf(task_id, subject)}, which is not in the target`,
      next: 'Land or merge it.',
    }));

/** It has been there at least since the later of its reports. */
export const conflictsAhead = (conflicts: ConflictAhead[], reports: Standing[]): Finding[] =>
  conflicts.map(({ key, sides, isWithTarget, files }) => {
    const [{ agent_name, host, checkout, branch }, other] = sides;
    const times = reports
      .filter((report) =>
        sides.some((side) => side.branch === report.branch && isSamePlace(side, report)),
      )
      .map(({ reported_at }) => reported_at);
    const where = few(
      files.map(({ path, lines }) => `${shownPath(path, 300)} ${linesInBrief(lines, 3)}`.trim()),
    );
    const named = (side: ConflictSide): string => shownPath(nameOfSide(side), 100);
    return {
      ...{
        kind: 'conflict',
        about: key,
        agent_name,
        since: times.sort().at(-1)!,
        host,
        checkout,
        branch,
      },
      detail: `${agent_name ? '' : `${named(sides[0])} `}will conflict with ${named(other)} in ${where}`,
      next: isWithTarget ? `Have it merge ${named(other)}.` : 'Whoever lands second resolves it.',
    };
  });
