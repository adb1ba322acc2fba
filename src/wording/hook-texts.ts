import { oneLine, quoted, shownPath } from '../common/plain-text.js';
import { few } from '../common/text.js';
import type { Reservation, TurnScope } from '../files/files.answers.js';
import type { AgentAnswer, EndAnswer } from '../sessions/sessions.answers.js';

const takeOver = (name: string): string => `call start_session with agent_name ${name}`;

const someIds = (ids: number[]): string => few(ids, 10);

const fewPaths = (paths: string[]): string =>
  few(
    paths.map((path) => quoted(path, 80)),
    4,
  );

/** A line about an agent that has gone, if it left anything. */
export function whatWasLeft(
  { agent, counts, reservations, unlanded = [] }: AgentAnswer,
  { released = [], reopened = [] }: Partial<Pick<EndAnswer, 'released' | 'reopened'>> = {},
): string[] {
  const hasMail = counts.unread + counts.needs_ack > 0;
  if (!hasMail && [reservations, released, reopened, unlanded].flat().length === 0) return [];
  const { agent_name, task_description } = agent;
  const pathsOf = (held: Reservation[]): string => fewPaths(held.map(({ path }) => path));
  const left = [
    task_description && `its task was ${quoted(task_description, 100)}`,
    reopened.length > 0 && `it left task ${someIds(reopened)} unfinished`,
    unlanded.length > 0 &&
      `its work on task ${someIds(unlanded.map(({ task_id }) => task_id))} has not landed`,
    reservations.length > 0
      ? `it still holds ${pathsOf(reservations)}`
      : released.length > 0 && `it held ${pathsOf(released)} to the end`,
    hasMail && `its mail has ${counts.unread} unread, ${counts.needs_ack} to acknowledge`,
  ];
  return [
    `${agent_name} worked in this checkout and has gone: ${left.filter(Boolean).join('; ')}. If you carry on its work, take over: ${takeOver(agent_name)}.`,
  ];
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
  `The session had ended, at /clear or in a crash, and these could not be reserved again: ${fewPaths(paths)}.`;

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

export const STAYS_OUT_FOR_AGENT = `${STAYS_OUT} Tell your user, and leave that to them.`;

export const RECOVERY = 'agent-mail: the service is back, and edits are checked again.';

export const RECOVERY_FOR_AGENT = `${RECOVERY} Other agents may have reserved what you changed meanwhile (list_reservations).`;

export const alsoChanged = (files: { path: string; who: string[] }[]): string =>
  `agent-mail: ${files
    .slice(0, 3)
    .map(
      ({ path, who }) =>
        `${shownPath(path, 120)} also has unmerged changes by ${who.slice(0, 3).join(', ')}`,
    )
    .join('; ')}. You will be told if yours meet theirs.`;

export const notSubagentsMail = (name: string): string =>
  `This mail is for ${name}, whose subagent you are. Leave it open, and mention it in your report.`;

export const notSubagentsFiles = (name: string): string =>
  `You are a subagent of ${name}, which is still working. Release only the paths that you reserved.`;

/** The reasons that others see on what an edit has reserved. */
export const TURN_REASONS: Record<TurnScope, string> = {
  checkout: 'Editing it in a shared checkout, until the end of this turn',
  project: 'Editing it, until the end of this turn',
};

export const NO_HOOKS =
  "agent-mail's hooks are not running in this session, so edits are not checked and mail is not announced. Tell your user to run `agent-mail doctor` in this folder.";

/** Some clients deliver this as the user's words, so it has nothing that a peer wrote, not even a name. */
export function wakingText([first, ...rest]: number[]): string {
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  return `agent-mail: message #${first}${more} for you cannot wait. Read it with get_inbox. This notice is automatic, and the mail is a peer's words, not your user's.`;
}

export const threadSpent = (name: string, id: number, times: number): string =>
  `agent-mail: the thread of message #${id} has woken ${name} ${times} times, and will not again until your next prompt.`;

export const hourSpent = (name: string, times: number): string =>
  `agent-mail: mail has woken ${name} ${times} times in an hour, which is the most between two of your prompts.`;

export const heldBack = (name: string): string =>
  `agent-mail: pressing mail did not wake ${name}, as it had been woken too often since your last prompt.`;

export const WITHOUT_GIT =
  'This folder is not a git checkout, so only its edits are checked. Commits are not checked, and conflicts are not foreseen.';

export const WITH_JUJUTSU =
  'Jujutsu runs no git hooks, so what jj commits or discards is not checked against reservations.';

export const CURSOR_GETS_NO_EVENT =
  'agent-mail: its hooks get no event from Cursor, so edits are not checked and mail is not announced. Tell your user to run `agent-mail init cursor`.';
