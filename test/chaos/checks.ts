import { findDoubleReservations, findTaskFaults } from '../support/log-checks.js';
import { eventually } from '../support/processes.js';

const messageKey = ({ id, subject }) => `message ${id} "${subject}"`;
const reservationKey = ({ id, path, agent_name, reason, expires_at }) =>
  `reservation ${id} on ${path} by ${agent_name} for "${reason}" until ${expires_at}`;
const ackKey = ({ message_id, agent_name }) => `ack of ${message_id} by ${agent_name}`;

const taskKey = (id, state, agent_name) => `task ${id} ${state} ${agent_name ?? ''}`;

const TERMS_BY = { 'tasks/create': 'created', 'tasks/update': 'updated' };

function writesInAnswer({ route, message, task, reservations = [], released = [], receipts = [] }) {
  return [
    ...(task ? [taskKey(task.id, TERMS_BY[route] ?? task.state, task.agent_name)] : []),
    ...(message ? [messageKey(message)] : []),
    ...reservations.map(reservationKey),
    ...released.map((reservation) => `end of ${reservationKey(reservation)}`),
    ...receipts.map(ackKey),
  ];
}

function writeInEvent({ type, data }) {
  if (type === 'message.sent') return data.sender_name === 'agent-mail' ? [] : messageKey(data);
  if (type === 'message.acked') return ackKey(data);
  if (type.startsWith('task.')) {
    const state = data.state ?? (type === 'task.reopened' ? 'open' : type.split('.')[1]);
    return taskKey(data.id ?? data.task_id, state, data.agent_name);
  }
  if (type === 'reservation.released') return `end of ${reservationKey(data.reservation)}`;
  return data.reservation && type !== 'reservation.expired' ? reservationKey(data.reservation) : [];
}

/**
 * What no two events may share unless a call ran twice. Each send, handoff and reserve has a label of
 * its own; a reservation's state has not, as handoffs can bring it back to an agent with the same expiry.
 */
function markOfCall({ type, data }) {
  if (type === 'message.sent') return data.ack_required ? data.subject : [];
  if (type === 'task.created' || type === 'task.updated') return data.subject;
  if (type === 'message.acked') return ackKey(data);
  if (type === 'reservation.released') return `end of reservation ${data.reservation.id}`;
  const isReserve = type === 'reservation.granted' || type === 'reservation.renewed';
  return isReserve && !data.reservation.reason.startsWith('Task ')
    ? `${data.reservation.reason} ${data.reservation.path}`
    : [];
}

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function findMismatches(answers, events) {
  const logged = tally(events.flatMap(writeInEvent));
  const lost = [...tally(answers.flatMap(writesInAnswer))].filter(
    ([write, count]) => count > (logged.get(write) ?? 0),
  );
  const repeated = [...tally(events.flatMap(markOfCall))].filter(([, count]) => count > 1);
  return [
    ...lost.map(([write]) => `Lost: ${write}`),
    ...repeated.map(([mark]) => `Repeated: ${mark}`),
  ];
}

/** Queued places last three seconds at most, so by now each must have been served or given up. */
async function findStuckPlaces(project) {
  const queued = async () =>
    (await project.get('files/waiters')).waiters.filter((each) => each.queued);
  await eventually(async () => (await queued()).length === 0).catch(() => {});
  return queued();
}

/** A run that never gets to these proves nothing of them. */
export function findUntried(answers, events) {
  const tried = {
    'a queued reserve': answers.some(({ queued }) => queued),
    'a grant from the queue': events.some(({ data }) =>
      data.subject?.startsWith('What you queued for'),
    ),
    'a finished task': events.some(({ type }) => type === 'task.finished'),
    'a verdict': events.some(({ data }) => data.verdict),
    'an update': events.some(({ type }) => type === 'task.updated'),
    'a worker that ended': events.some(
      ({ type, data }) => type === 'task.reopened' && data.cause === 'session_ended',
    ),
  };
  return Object.keys(tried).filter((what) => !tried[what]);
}

/** What went wrong, by promise. Every list is empty after a good run. */
export async function findBreaches(project, agents) {
  const events = await project.events();
  const answers = agents.flatMap(({ confirmed }) => confirmed);
  return {
    'writes not there exactly once': findMismatches(answers, events),
    'overlapping reservations': findDoubleReservations(events).faults,
    'tasks with two claimers, or lost': findTaskFaults(events),
    'places stuck in the queue': await findStuckPlaces(project),
    'never tried': findUntried(answers, events),
    'gaps in seq': events.filter(({ seq }, index) => seq !== (events[index - 1]?.seq ?? 0) + 1),
    'differences from a replay': (await project.post('admin/verify')).differences,
    'unexpected answers': agents.flatMap(({ surprises }) => surprises),
  };
}
