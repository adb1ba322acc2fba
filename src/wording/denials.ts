// What an agent is told when another holds a file: by a hook, git's guard, a brief tool or a command.
import { groupBy, unique } from '../common/collections.js';
import { fromNow, quoted, shownPath } from '../common/plain-text.js';
import type { Conflict } from '../files/files.answers.js';
import { countWithin, lines, PEERS_WORDS, within } from './lines.js';

/** The lines that `init` writes look for this, so no other program's failure can stop a commit. */
export const STOPPED = 'The commit was stopped';

const HOOK_BYTES = 3000;

/** Of conflicts with reservations that have the same terms. The first is given in full. */
function describeConflicts([first, ...others]: Conflict[], bytes: number): string {
  const { path, reservation, holder_last_active_at } = first!;
  const { id, agent_name, reason, expires_at, task_id } = reservation;
  const longest = Math.min(200, Math.floor(bytes / 10));
  const through = reservation.path === path ? '' : ` as ${quoted(reservation.path, longest)}`;
  const why = reason ? ` for ${quoted(reason, longest)}` : '';
  const seen = holder_last_active_at ? `; last active ${fromNow(holder_last_active_at)}` : '';
  const until = task_id
    ? `task ${task_id} is finished (`
    : `${expires_at} (${fromNow(expires_at)}; `;
  const more = others.map(
    (each) =>
      `#${each.reservation.id} ${shownPath(each.path === path ? each.reservation.path : each.path, 200)}`,
  );
  const also = more.length > 0 ? `; also ${within(bytes / 3, unique(more)).join(', ')}` : '';
  return `- ${shownPath(path, 200)} is held by ${agent_name}${through}${why} until ${until}reservation ${id}${seen})${also}`;
}

/** Who holds what, why and until when, in about so many bytes. */
export function conflictLines(conflicts: Conflict[], bytes = Infinity): string[] {
  const alike = groupBy(conflicts, ({ reservation: { agent_name, reason, expires_at, task_id } }) =>
    JSON.stringify([agent_name, reason, expires_at, task_id]),
  );
  const groups = [...alike.values()];
  const described = groups.map((each) => describeConflicts(each, bytes));
  const count = countWithin(bytes, described);
  const rest = groups.slice(count).flat();
  const holders = within(100, unique(rest.map(({ reservation }) => reservation.agent_name)));
  const shown = described.slice(0, count);
  if (rest.length > 0) shown.push(`- and ${rest.length} more, held by ${holders.join(', ')}`);
  return shown.some((line) => line.includes('"')) ? [...shown, PEERS_WORDS] : shown;
}

export const denial = (conflicts: Conflict[], isEdit: boolean): string =>
  lines(
    `agent-mail: another agent has reserved this, so the ${isEdit ? 'edit was not made' : 'command was not run'}.`,
    conflictLines(conflicts, HOOK_BYTES),
    'Work on something else, ask the holder for a handoff (send_message), or queue for it (reserve_files with queue). Do not change it by other means.',
  );

/** Unstaging a file of a merge would drop the other side's work from it. */
const adviceOnCommit = (isReplaying: boolean): string =>
  isReplaying
    ? 'Leave them staged, or the merge loses that work. Ask the holder for a handoff, wait (agent-mail reserve --wait <path>), or abort the merge.'
    : 'Unstage them (git restore --staged <path>), ask the holder for a handoff, or wait (agent-mail reserve --wait <path>).';

/** From the hook before a shell command. */
export const commitDenial = (conflicts: Conflict[], isReplaying: boolean): string =>
  lines(
    `agent-mail: ${STOPPED}, and no part of the command was run: another agent holds files in it.`,
    conflictLines(conflicts, HOOK_BYTES),
    adviceOnCommit(isReplaying),
  );

/** From git's guard. */
export const stoppedCommit = (conflicts: Conflict[], isReplaying: boolean): string =>
  lines(
    `${STOPPED}: another agent holds files in it.`,
    conflictLines(conflicts, HOOK_BYTES),
    adviceOnCommit(isReplaying),
    'If you are the holder, or commit on its behalf, set AGENT_MAIL_AGENT to its name.',
  );
