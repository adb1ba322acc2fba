import type { Agent } from '../agents/agents.answers.js';
import type { ReportHeader } from '../changes/changes.entities.js';
import { groupBy } from '../common/collections.js';
import { quoted, shownPath } from '../common/plain-text.js';
import { few } from '../common/text.js';
import { type Instant, millisecondsBetween } from '../common/time.js';
import type { Landing } from '../landings/landings.answers.js';
import { isPerson } from '../protocol/activity.js';
import { type ConflictAhead, type ConflictSide, nameOfSide } from '../protocol/conflicts.js';
import { linesInBrief } from '../protocol/line-ranges.js';
import { isSamePlace } from '../protocol/place.js';
import type { FinishedWork } from '../tasks/outcomes/outcomes.queries.js';
import {
  addresseeOf,
  audienceOf,
  EVERY_AGENT,
  isHandedTo,
} from '../tasks/who-gets-a-task.rules.js';
import type { LostTask, UnblockedTask } from './attention.queries.js';
import { fewPaths, type Finding, hasLasted, isRunningAgent, titleOf } from './items.rules.js';

// Work that is stuck on its way to the target.

/** Work that was turned back longer ago has been dealt with in some other way, or given up. */
const TURNED_BACK_MS = 3 * 86_400_000;

export const lostTasks = (tasks: LostTask[]): Finding[] =>
  tasks.map(({ id, subject, state, agent_name, updated_at, awaited_by }) => {
    const held =
      awaited_by.length > 0 && `${awaited_by.length > 1 ? 'tasks' : 'task'} ${few(awaited_by)}`;
    const what =
      state === 'failed'
        ? `has failed at ${titleOf(id, subject)}`
        : `${titleOf(id, subject)} was cancelled`;
    return {
      kind: 'stranded',
      about: [id, updated_at],
      agent_name: state === 'failed' ? agent_name : null,
      since: updated_at,
      task_id: id,
      detail: held ? `${what}, so ${held} cannot run` : what,
      next: `Reopen it, or ${held ? 'change or cancel what comes after it' : 'cancel it'}.`,
    };
  });

/** Who could take a task, if no such agent is running. */
function missingTaker(task: UnblockedTask, agents: Agent[]): string | undefined {
  const isForEveryone = audienceOf(task) === EVERY_AGENT;
  const running = agents
    .filter((agent) => isRunningAgent(agent) && !(isForEveryone && isPerson(agent)))
    .map(({ agent_name, roles = [] }) => ({ name: agent_name, roles }));
  if (running.some((agent) => isHandedTo(task, agent))) return undefined;
  const [name, others] = [addresseeOf(task), [task.author ?? [], task.passed_over].flat()];
  return [
    'an agent',
    name && `named ${name}`,
    task.role && `with the role ${task.role}`,
    others.length > 0 && `other than ${few(others)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** One item for all the tasks that lack the same taker. An agent that has ended is not waited for. */
export function tasksWithoutTaker(
  tasks: UnblockedTask[],
  agents: Agent[],
  now: Instant,
): Finding[] {
  const ended = agents
    .filter(({ status }) => status === 'ended')
    .map(({ agent_name }) => agent_name);
  const due = tasks.filter(
    (task) => ended.includes(addresseeOf(task) ?? '') || hasLasted(task.updated_at, now),
  );
  return [...groupBy(due, (task) => missingTaker(task, agents))].flatMap(
    ([taker, [first, ...rest]]): Finding[] =>
      taker
        ? [
            {
              kind: 'stranded',
              about: [taker, first!.id],
              agent_name: null,
              since: first!.updated_at,
              task_id: first!.id,
              detail: `${titleOf(first!.id, first!.subject)} ${rest.length > 0 ? `and ${rest.length} more wait` : 'waits'} for ${taker}, and none is running`,
              next: 'Start one, or change the task.',
            },
          ]
        : [],
  );
}

const isSameWork = (a: Landing, b: Landing): boolean =>
  a.target === b.target &&
  (a.commit === b.commit ||
    (a.branch !== '' && a.clone === b.clone && a.branch === b.branch) ||
    a.task_ids.some((id) => b.task_ids.includes(id)));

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

function whyNotLanded({ state, files, detail }: Landing): string {
  if (state === 'conflict') return `it conflicts in ${fewPaths(files)}`;
  return state === 'failed' ? 'the check has failed' : quoted(detail ?? '', 200);
}

/** An agent that is still working has been told, and is likely mending it. */
export function failedLandings(
  landings: Landing[],
  agents: Agent[],
  reports: ReportHeader[],
  settledTasks: number[],
): Finding[] {
  return landings.flatMap((landing): Finding[] => {
    const { id, agent_name, state, branch, commit, target, host, clone, task_ids } = landing;
    const report = reports.find((each) => each.clone === clone && each.branch === branch);
    const isSettled = task_ids.length > 0 && task_ids.every((each) => settledTasks.includes(each));
    if (isSettled || report?.ended_by || isWorking(agents, agent_name)) return [];
    const lander = agents.find((each) => each.agent_name === agent_name && each.host === host);
    return [
      {
        kind: 'failed_landing',
        about: id,
        agent_name,
        since: landing.updated_at,
        landing_id: id,
        task_id: task_ids[0],
        host,
        checkout: (report ?? lander)?.checkout,
        branch,
        detail: `could not land ${shownPath(branch || commit.slice(0, 12), 100)} on ${shownPath(target, 100)}: ${whyNotLanded(landing)}`,
        next: `${state === 'conflict' || state === 'failed' ? 'Have it mend that' : 'Remove the cause'}, and land again.`,
      },
    ];
  });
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
      ({ task_id, agent_name, at, in_review }) =>
        !in_review &&
        !landings.some(({ task_ids }) => task_ids.includes(task_id)) &&
        (hasLasted(at, now) || !isWorking(agents, agent_name)),
    )
    .map(({ task_id, subject, agent_name, at, host, checkout, branch }) => ({
      kind: 'unlanded',
      about: [task_id, at],
      agent_name,
      since: at,
      task_id,
      host,
      checkout,
      branch,
      detail: `has finished ${titleOf(task_id, subject)}, which is not in the target`,
      next: 'Land or merge it. To drop it, reopen and cancel the task.',
    }));

/** It has been there at least since the later of its reports. */
export const conflictsAhead = (conflicts: ConflictAhead[], reports: ReportHeader[]): Finding[] =>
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
      kind: 'conflict',
      about: key,
      agent_name,
      since: times.sort().at(-1)!,
      host,
      checkout,
      branch,
      detail: `${agent_name ? '' : `${named(sides[0])} `}will conflict with ${named(other)} in ${where}`,
      next: isWithTarget ? `Have it merge ${named(other)}.` : 'Whoever lands second resolves it.',
    };
  });
