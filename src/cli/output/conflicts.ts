import { bullets, fromNow, oneLine, quoted } from '../../core/plain-text.js';
import type { Conflict } from '../../files/files.answers.js';

function describeConflict({ path, reservation, holder_last_active_at }: Conflict): string {
  const { id, agent_name, reason, expires_at, task_id } = reservation;
  const through = reservation.path === path ? '' : ` as ${oneLine(reservation.path, 200)}`;
  const why = reason ? ` for ${quoted(reason, 200)}` : '';
  const seen = holder_last_active_at ? `; last active ${fromNow(holder_last_active_at)}` : '';
  const until = task_id
    ? `task ${task_id} is finished (`
    : `${expires_at} (${fromNow(expires_at)}; `;
  return `${oneLine(path, 200)} is held by ${agent_name}${through}${why} until ${until}reservation ${id}${seen})`;
}

/** Who holds what, why and until when. */
export const conflictLines = (conflicts: Conflict[], max = Infinity): string[] =>
  bullets(conflicts, max, describeConflict);
