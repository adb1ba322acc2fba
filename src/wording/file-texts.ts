import type { ChangesAnswer } from '../changes/changes.answers.js';
import { groupBy, unique } from '../common/collections.js';
import { counted, endOf, oneLine, quoted, shownPath } from '../common/plain-text.js';
import { few } from '../common/text.js';
import type {
  Conflict,
  HandoffAnswer,
  NotHeld,
  ReleaseAnswer,
  RenewAnswer,
  Reservation,
  ReservationsAnswer,
  ReserveAnswer,
  Sharer,
} from '../files/files.answers.js';
import { linesInBrief } from '../protocol/line-ranges.js';
import type { ProblemBody } from '../protocol/problem.js';
import { conflictLines } from './denials.js';
import { lines, PEERS_WORDS, somePaths, titled, within } from './lines.js';
import { sentText } from './mail-texts.js';

/** The room for conflicts in a tool's answer. */
const CONFLICT_BYTES = 560;

const numbered = ({ id, path }: Reservation): string => `#${id} ${shownPath(path, 100)}`;

/** Of reservations that were made together. */
function termsOf(reservation: Reservation): string {
  const { exclusive, reason } = reservation;
  return [!exclusive && 'shared', reason && quoted(reason, 60), `ends ${endOf(reservation)}`]
    .filter(Boolean)
    .join(', ');
}

const unreadLine = (unread: number): string | false =>
  unread > 0 && `You have ${counted(unread, 'unread message')}.`;

const notHeldLines = (not_held: NotHeld[]): string[] =>
  titled(
    'Not held',
    within(
      800,
      not_held.map(({ path, detail }) => `- ${shownPath(path, 100)}: ${oneLine(detail)}`),
    ),
  );

/** What an agent has itself, without the paths that it has just named. */
const heldCount = (held: Reservation[]): string =>
  `${counted(held.length, 'path')}, ending ${unique(held.map(endOf)).slice(0, 3).join(' or ')}`;

export function queuedLine(ahead: string[] = []): string {
  const names = few(ahead, 5);
  return `Queued${names && ` behind ${names}`}; nothing is yours yet. Mail will tell you when it is.`;
}

/** Who else is in the files of a shared reservation. */
export function othersLines(others: Sharer[] = []): string[] {
  const described = others.map(
    ({ agent_name, paths, reason, branch }) =>
      `- ${agent_name ?? 'no agent'}${reason ? ` for ${quoted(reason, 80)}` : ''}${branch === undefined ? '' : `, unmerged${branch && ` on ${quoted(branch, 60)}`}`}: ${somePaths(paths, 120)}`,
  );
  return titled(
    'Also in these files (carry on; whoever lands second resolves a conflict)',
    within(CONFLICT_BYTES, described),
  );
}

export function reserveText({
  reservations,
  others,
  unread,
  queued,
  ahead,
  conflicts = [],
}: ReserveAnswer): string {
  return lines(
    queued
      ? [queuedLine(ahead), ...conflictLines(conflicts, CONFLICT_BYTES)]
      : `Reserved for ${reservations[0]!.agent_name}: ${heldCount(reservations)}.`,
    othersLines(others),
    others && PEERS_WORDS,
    unreadLine(unread),
  );
}

export const releasedLine = ({ released }: Pick<ReleaseAnswer, 'released'>): string =>
  `Released ${counted(released.length, 'path')}.`;

export const releaseText = (answer: ReleaseAnswer): string =>
  lines(
    releasedLine(answer),
    answer.unqueued && `No longer queued for ${somePaths(answer.unqueued, 200)}.`,
    notHeldLines(answer.not_held),
    unreadLine(answer.unread),
  );

export const renewText = ({ reservations, not_held }: RenewAnswer): string =>
  lines(
    reservations.length > 0 ? `Renewed ${heldCount(reservations)}.` : 'Nothing was renewed.',
    notHeldLines(not_held),
  );

export const handoffText = (answer: HandoffAnswer): string =>
  `Handed off ${counted(answer.reservations.length, 'path')}. ${sentText(answer)}`;

export function reservationsText({ reservations, has_more }: ReservationsAnswer): string {
  const groups = groupBy(reservations, (each) => `${each.agent_name} (${termsOf(each)})`);
  return lines(
    [...groups].map(([head, held]) => `- ${head}: ${held.map(numbered).join(', ')}`),
    reservations.length === 0 && 'No reservations.',
    has_more && `More: after_id ${reservations.at(-1)!.id}.`,
  );
}

export function changesText({ changes, collisions, has_more }: ChangesAnswer): string {
  const whose = ({ agent_name, branch }: { agent_name: string | null; branch: string }): string =>
    `${agent_name ?? 'no agent'}${branch ? ` on ${quoted(branch, 60)}` : ''}`;
  const colliding = collisions.map(
    (each) =>
      `- ${each.kind}${each.of ? ` of ${whose(each.of)}` : ''} with ${whose(each)}: ${shownPath(each.path, 100)} ${linesInBrief(each.lines)}`,
  );
  return lines(
    changes.map(
      (each) =>
        `- ${whose(each)}, ${counted(each.path_count, 'file')}: ${somePaths(each.paths, 200)}`,
    ),
    changes.length === 0 && 'No unmerged changes.',
    has_more && 'There are more: give a path.',
    titled('Collisions', within(2000, colliding)),
  );
}

export function problemText(problem: ProblemBody): string {
  const { code, detail, hint, next } = problem;
  const conflicts = (problem.conflicts ?? []) as Conflict[];
  // The lines say all that a plain conflict's own words do.
  const isPlainConflict = next?.action === 'ask_or_wait';
  return lines(
    `${code}: ${isPlainConflict ? 'nothing was reserved.' : oneLine(detail)}`,
    conflictLines(conflicts, CONFLICT_BYTES),
    isPlainConflict
      ? 'Do other work, mail the holder, or repeat with queue.'
      : next?.action !== 'correct_fields' && hint && oneLine(hint),
  );
}
