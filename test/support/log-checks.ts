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

/** Plays the log, and describes each task that had two claimers, was claimed too early or by the author of what it reviews, or outlived its claimer. */
export function findTaskFaults(events) {
  const tasks = new Map();
  const faults = [];
  for (const { seq, type, data } of events) {
    const task = tasks.get(data.task_id);
    if (type === 'task.created') tasks.set(data.id, { ...data, state: 'open' });
    if (type === 'task.updated') Object.assign(tasks.get(data.id), data);
    if (type === 'task.claimed') {
      if (task.state !== 'open')
        faults.push(`At event ${seq}, task ${task.id} was claimed while ${task.state}.`);
      if (tasks.get(task.reviews)?.claimer === data.agent_name)
        faults.push(`At event ${seq}, task ${task.id} went to the author of what it reviews.`);
      if ([task.after, task.reviews ?? []].flat().some((id) => tasks.get(id).state !== 'done'))
        faults.push(`At event ${seq}, task ${task.id} was claimed too early.`);
      Object.assign(task, { state: 'claimed', claimer: data.agent_name });
    }
    if (type === 'task.finished' || type === 'task.reopened') task.state = data.state ?? 'open';
    if (type === 'task.finished' && data.verdict === 'request_changes') task.isOwed = true;
    if (type === 'task.reopened') task.isOwed = false;
    if (type !== 'session.ended') continue;
    for (const { id, state, claimer } of tasks.values())
      if (state === 'claimed' && claimer === data.agent_name)
        faults.push(`At event ${seq}, task ${id} was lost with ${claimer}.`);
  }
  for (const { id, isOwed } of tasks.values())
    if (isOwed) faults.push(`Task ${id} asked for changes, and counts as done.`);
  return faults;
}
