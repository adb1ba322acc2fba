import { commonPath } from '../../src/files/patterns/overlap.js';
import { storedPattern } from '../../src/files/patterns/pattern.js';

const patternsOverlap = (a, b) => commonPath(storedPattern(a), storedPattern(b)) !== undefined;

/** Plays the log, and describes every moment at which two agents held conflicting paths. */
export function findDoubleReservations(events, overlap = patternsOverlap) {
  const held = new Map();
  const faults = [];
  for (const [index, { seq, type, data }] of events.entries()) {
    const reservation = data.reservation;
    if (!reservation) continue;
    if (type === 'reservation.released' || type === 'reservation.expired')
      held.delete(reservation.id);
    else held.set(reservation.id, reservation);
    // The reservations of one handoff move together, though each has its own event.
    if (type === 'reservation.transferred' && events[index + 1]?.type === type) continue;
    for (const a of held.values()) {
      for (const b of held.values()) {
        if (a.agent_name < b.agent_name && (a.exclusive || b.exclusive) && overlap(a.path, b.path))
          faults.push(
            `At event ${seq}, ${a.agent_name} held ${a.path} and ${b.agent_name} held ${b.path}.`,
          );
      }
    }
  }
  return { faults, held: [...held.values()] };
}
