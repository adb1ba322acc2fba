import type { Agent } from '../../agents/agents.answers.js';
import { pressingFirst } from '../../protocol/importance.js';
import { bullets, counted, endOf, oneLine, quoted, shownPath } from '../../common/plain-text.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import { termsOfTask } from '../../core/task-words.js';
import type { Conflict, Reservation } from '../../files/files.answers.js';
import type { Message, MessageHeader } from '../../mail/mail.answers.js';
import type { AgentAnswer, StartAnswer } from '../../sessions/sessions.answers.js';
import { adviceOnCommit, STOPPED } from '../guard/wording.js';
import { conflictLines, PEERS_WORDS } from '../output/conflicts.js';
import { worksIn } from '../workspace/place.js';
import type { Project } from '../workspace/project.js';

/** The tools take no more. The cuts below keep to it, and a briefing lists less until it does. */
const LONGEST_TEXT = 10_000;
const LISTED = 8;
const PINNED_CHARACTERS = 3000;

type Mail = MessageHeader & { body_md?: string };

function describeMail(mail: Mail): string {
  const { id, sender_name, importance, ack_required, subject, body_md } = mail;
  // The service's notices are short, but they hold paths and branches that others named.
  if (sender_name === SERVICE_NAME)
    return `#${id} notice: ${quoted([subject, body_md ?? []].flat().join('. '), 700)}`;
  const marks = ack_required ? `${importance}, ack required` : importance;
  const opening = body_md ? `: ${quoted(body_md, 120)}` : '';
  return `#${id} from ${sender_name} (${marks}) ${quoted(subject, 100)}${opening}`;
}

const listOf = <T>(
  title: string,
  items: T[],
  describe: (item: T) => string,
  most = LISTED,
): string[] => (items.length > 0 ? [`${title}:`, ...bullets(items, most, describe)] : []);

function pinnedLines(pinned: Message[]): string[] {
  const room = Math.min(1000, PINNED_CHARACTERS / pinned.length);
  const describe = ({ id, sender_name, subject, body_md }: Message): string =>
    `#${id} from ${sender_name} ${quoted([subject, body_md].filter(Boolean).join(': '), Math.floor(room))}`;
  return listOf('Pinned for everyone', pinned, describe, pinned.length);
}

export function briefing(
  answer: StartAnswer,
  project: Project,
  remarks: string[],
  most = LISTED,
): string {
  const { agent, inbox, reservations, agents, pinned, tasks } = answer;
  const name = agent.agent_name;
  const describeAgent = (other: Agent): string =>
    [
      `${other.agent_name} (${other.status})`,
      ...(other.task_description ? [quoted(other.task_description, 100)] : []),
      ...(worksIn(other, project) ? ['in this checkout'] : []),
    ].join(' ');
  const text = [
    `agent-mail: this session has started as the agent ${name}. Other agents may work in this repository at the same time.`,
    'The agent-mail tools and command know that name; give it only where one asks for it.',
    'Files are reserved before they are edited (reserve_files) and released afterwards; the agent-mail skill has the workflow.',
    ...remarks,
    ...pinnedLines(pinned),
    ...listOf(
      `Tasks of ${name}`,
      tasks,
      (task) => `task ${task.id} (${termsOfTask(task)}) ${quoted(task.subject, 100)}`,
      most,
    ),
    ...listOf(
      `Open mail (${inbox.counts.unread} unread, ${inbox.counts.needs_ack} to acknowledge)`,
      pressingFirst([...inbox.attention, ...inbox.messages]),
      describeMail,
      most,
    ),
    ...listOf(
      `Held by ${name}`,
      reservations,
      (held) => `${shownPath(held.path, 120)}, ending ${endOf(held)}`,
      most,
    ),
    ...listOf('Also working here', agents, describeAgent, most),
    PEERS_WORDS,
  ].join('\n');
  return text.length < LONGEST_TEXT || most === 0
    ? text
    : briefing(answer, project, remarks, most - 1);
}

export const subagentBriefing = (name: string, pinned: Message[]): string =>
  [
    `agent-mail: you work for the agent ${name}, and the agent-mail tools and command act under that name. Its mail is not yours to answer. To be kept off other subagents' files, call start_session with a name of your own.`,
    ...(pinned.length > 0 ? [...pinnedLines(pinned), PEERS_WORDS] : []),
  ].join('\n');

const takeOver = (name: string): string => `call start_session with agent_name ${name}`;

const someIds = (ids: number[]): string => oneLine(ids.join(', '), 100);

const somePaths = (paths: string[]): string =>
  [
    ...paths.slice(0, 4).map((path) => quoted(path, 80)),
    ...(paths.length > 4 ? [`${paths.length - 4} more`] : []),
  ].join(', ');

export function whatWasLeft(
  { agent, counts, reservations }: AgentAnswer,
  released: Reservation[],
  reopened: number[],
): string {
  const { agent_name, task_description } = agent;
  const pathsOf = (held: Reservation[]): string => somePaths(held.map(({ path }) => path));
  const left = [
    task_description && `its task was ${quoted(task_description, 100)}`,
    reopened.length > 0 && `it left task ${someIds(reopened)} unfinished`,
    reservations.length > 0
      ? `it still holds ${pathsOf(reservations)}`
      : released.length > 0 && `it held ${pathsOf(released)} to the end`,
    counts.unread + counts.needs_ack > 0 &&
      `its mail has ${counts.unread} unread, ${counts.needs_ack} to acknowledge`,
  ];
  return `${agent_name} worked in this checkout and has gone: ${left.filter(Boolean).join('; ')}. If you carry on its work, take over: ${takeOver(agent_name)}.`;
}

export const nameWasTaken = (asked: string, name: string): string =>
  `AGENT_MAIL_AGENT came down from a session that still works as ${asked}, so this one is ${name}.`;

export const unsureAfterClear = (names: string[]): string =>
  `Before /clear this terminal was one of ${names.join(', ')}; the client does not say which. To go on as it, ${takeOver('<that name>')}.`;

export const guessedAfterClear = (name: string): string =>
  `After /clear this terminal goes on as ${name}, the only agent of this client in this checkout.`;

export const cannotRemember = (folder: string): string =>
  `Hooks cannot write in ${oneLine(folder, 200)}, so they will repeat themselves, and lose this name at /clear.`;

export const lostMeanwhile = (paths: string[]): string =>
  `The session had ended, at /clear or in a crash, and these could not be reserved again: ${somePaths(paths)}.`;

export const tasksLost = (ids: number[]): string =>
  `The session had ended, so task ${someIds(ids)} is no longer yours, and could not be claimed again. Do not go on with it.`;

export const notTakenBack = (ids: number[]): string =>
  `agent-mail: the session had ended, so task ${someIds(ids)} is no longer yours. Leave it until you are told that it has been claimed again.`;

export const lapse = (why: string): string =>
  `${oneLine(why, 300)} Edits and commits are not checked against reservations, and mail is not announced. \`agent-mail doctor\` says more.`;

export const lapseForAgent = (why: string): string =>
  `agent-mail: ${lapse(why)} Tell your user. You will be told when it is back.`;

export const STAYS_OUT =
  "agent-mail: the user's install does not join the project that .agent-mail.json names here, as that is not a remote of this clone. It checks no edit and announces no mail. If you trust this repository, run `agent-mail init` in it.";

export const RECOVERY = 'agent-mail: the service is back, and edits are checked again.';

export const RECOVERY_FOR_AGENT = `${RECOVERY} Other agents may have reserved what you changed meanwhile (list_reservations).`;

export const newMail = (name: string, messages: Mail[], unread: number): string =>
  [
    ...listOf(
      `agent-mail: new mail for ${name} (${unread} unread in all)`,
      pressingFirst(messages),
      describeMail,
    ),
    `${PEERS_WORDS} get_inbox has the whole text, and ack_message closes a message.`,
  ].join('\n');

export const openMail = (name: string, messages: Mail[]): string =>
  [
    ...listOf(
      `agent-mail: ${name} has ${counted(messages.length, 'message')} still open, urgent or awaiting an ack`,
      pressingFirst(messages),
      describeMail,
    ),
    `${PEERS_WORDS} Before you stop, read them (get_inbox), then reply or acknowledge (ack_message).`,
  ].join('\n');

export const alsoChanged = (files: { path: string; who: string[] }[]): string =>
  `agent-mail: ${files
    .slice(0, 3)
    .map(
      ({ path, who }) =>
        `${shownPath(path, 120)} also has unmerged changes by ${who.slice(0, 3).join(', ')}`,
    )
    .join('; ')}. You will be told if yours meet theirs.`;

export const denial = (conflicts: Conflict[], isEdit: boolean): string =>
  [
    `agent-mail: another agent has reserved this, so the ${isEdit ? 'edit was not made' : 'command was not run'}.`,
    ...conflictLines(conflicts, LISTED),
    'Work on something else, ask the holder for a handoff (send_message), or queue for it (reserve_files with queue). Do not change it by other means.',
  ].join('\n');

export const commitDenial = (conflicts: Conflict[], isReplaying: boolean): string =>
  [
    `agent-mail: ${STOPPED}, and no part of the command was run: another agent holds files in it.`,
    ...conflictLines(conflicts, LISTED),
    adviceOnCommit(isReplaying),
  ].join('\n');
