import { counted, indented, quoted } from '../common/plain-text.js';
import type {
  ClaimAnswer,
  FinishAnswer,
  ListedTask,
  PlanAnswer,
  TaskAnswer,
  TasksAnswer,
  Work,
} from '../tasks/tasks.answers.js';
import { othersLines, releasedLine } from './file-texts.js';
import { lines, PEERS_WORDS, somePaths } from './lines.js';
import { codeInBrief, OUTCOME_WORDS, termsOfTask, waitsInBrief } from './task-words.js';

/** A claim names this many of the tasks that it builds on, and of its earlier attempts. */
const [BUILT_ON_NAMED, EARLIER_NAMED] = [20, 5];

/** Several attempts and reviews may be about one commit, whose command is given once. */
const TO_GET = 'To get that: ';

const taskLine = (task: ListedTask, subjectLength = 100): string =>
  `Task ${task.id} (${termsOfTask(task)}) ${quoted(task.subject, subjectLength)}`;

const wordsOf = (text: string | null, isCut: boolean | undefined, message_id?: number): string[] =>
  [text && indented(text, '  '), isCut && `(cut short; message ${message_id} has it all)`].filter(
    (line) => typeof line === 'string',
  );

/** The command has a line to itself, so that it can be run as it stands. */
function whereFrom({ in_checkout, uncommitted, checkout, host }: Work): string[] {
  const { is_here, command, only_on = uncommitted ? host : undefined } = in_checkout ?? {};
  if (is_here) return ['That is already here.'];
  const folder = checkout ? `, in ${quoted(checkout, 200)}` : '';
  const what = uncommitted ? 'What is not committed is only' : 'That is not pushed, and is only';
  return [
    command && TO_GET + command,
    only_on && `${what} on ${host ? quoted(host, 60) : "its author's machine"}${folder}.`,
  ].filter((line) => typeof line === 'string');
}

const codeOf = (work: Work): string => (codeInBrief(work) ? `: ${codeInBrief(work)}.` : '.');

/** Where the code is that a task builds on, and what has been tried. */
export function pastLines({ task, builds_on = [], earlier = [] }: ClaimAnswer): string[] {
  const rest = builds_on.length - BUILT_ON_NAMED;
  return [
    ...builds_on
      .slice(0, BUILT_ON_NAMED)
      .flatMap((each) => [
        `It ${each.task_id === task!.reviews ? 'reviews' : 'builds on'} task ${each.task_id} ${quoted(each.subject, 100)} by ${each.agent_name}${each.landed_at ? ', which has landed' : ''}${codeOf(each)}`,
        ...whereFrom(each),
        ...wordsOf(each.result, each.result_truncated, each.message_id),
      ]),
    ...(rest > 0 ? [`It builds on ${counted(rest, 'more task')}.`] : []),
    ...earlier
      .slice(-EARLIER_NAMED)
      .flatMap((each) => [
        `Earlier, ${each.agent_name} ${OUTCOME_WORDS[each.outcome]}${codeOf(each)}`,
        ...whereFrom(each),
        ...wordsOf(each.body_md, each.body_truncated, each.message_id),
      ]),
  ].filter((line, at, all) => line && !(line.startsWith(TO_GET) && all.indexOf(line) < at));
}

export const noneReady = ({ nearest = [] }: ClaimAnswer): string =>
  lines(
    'No task is ready for you.',
    nearest.map(
      (each) =>
        `- Task ${each.task_id} ${quoted(each.subject, 60)}: ${waitsInBrief(each) || 'another agent is getting its paths'}.`,
    ),
  );

const whole = (task: ListedTask, pathsAre: string, paths = task.paths): string =>
  lines(
    taskLine(task, Infinity),
    `By ${task.created_by}; mail about it goes in thread ${task.thread_id}.`,
    paths.length > 0 &&
      `${pathsAre}${task.exclusive ? '' : ', as shared'}: ${somePaths(paths, 2000)}`,
    indented(task.body_md, '  '),
    task.body_truncated && '(cut short; its claim gives it all)',
  );

export function claimText(answer: ClaimAnswer): string {
  const { task, reservations } = answer;
  if (!task) return noneReady(answer);
  const held = reservations.map(({ path }) => path);
  return lines(
    whole(task, 'Reserved until you call finish_task', held),
    othersLines(answer.others),
    pastLines(answer),
    task.reviews !== null && 'Finish it with a verdict.',
    PEERS_WORDS,
  );
}

export function finishedLine({ task }: FinishAnswer): string {
  const { id, state, verdict, reviews } = task;
  if (state === 'open' && verdict === 'request_changes')
    return `Task ${reviews} is sent back, and task ${id} waits for its next commit.`;
  return `Task ${id} is ${state}${verdict ? '.' : codeOf(task)}`;
}

export const finishText = (answer: FinishAnswer): string =>
  finishedLine(answer) + (answer.released.length > 0 ? ` ${releasedLine(answer)}` : '');

export const plannedText = ({ tasks }: PlanAnswer): string =>
  `Created ${tasks.length > 1 ? `tasks ${tasks[0]!.id} to ${tasks.at(-1)!.id}, in that order` : `task ${tasks[0]!.id}`}.`;

export const updatedText = ({ task }: TaskAnswer): string =>
  `Task ${task.id} is changed (${termsOfTask(task)}).`;

/** Only a task that was asked for by itself comes whole. */
export function tasksText({ tasks, has_more }: TasksAnswer, { ids }: { ids?: unknown }): string {
  const [first] = tasks;
  if (!first) return 'No tasks.';
  const hasResult = first.result ?? first.branch ?? first.commit;
  const result = hasResult
    ? [
        `Its last finish${codeOf(first)}`,
        ...wordsOf(first.result, first.result_truncated, first.message_id),
      ]
    : [];
  return lines(
    ids !== undefined && tasks.length === 1
      ? [whole(first, 'Paths'), ...result]
      : tasks.map((task) => taskLine(task)),
    has_more && `More: after_id ${tasks.at(-1)!.id}.`,
    PEERS_WORDS,
  );
}
