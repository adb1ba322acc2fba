import type { Conflict } from '../../files/files.answers.js';
import { bullets, fromNow, oneLine, quoted } from './text.js';

function describeConflict({ path, reservation, holder_last_active_at }: Conflict): string {
  const { id, agent_name, reason, expires_at } = reservation;
  const through = reservation.path === path ? '' : ` as ${oneLine(reservation.path, 200)}`;
  const why = reason ? ` for ${quoted(reason, 200)}` : '';
  const seen = holder_last_active_at ? `; last active ${fromNow(holder_last_active_at)}` : '';
  return `${oneLine(path, 200)} is held by ${agent_name}${through}${why} until ${expires_at} (${fromNow(expires_at)}; reservation ${id}${seen})`;
}

/** Who holds what, why and until when. */
export const conflictLines = (conflicts: Conflict[], max = Infinity): string[] =>
  bullets(conflicts, max, describeConflict);
