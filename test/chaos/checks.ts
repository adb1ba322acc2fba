import { findDoubleReservations } from '../support/log-checks.js';

const messageKey = ({ id, subject }) => `message ${id} "${subject}"`;
const reservationKey = ({ id, path, agent_name, reason, expires_at }) =>
  `reservation ${id} on ${path} by ${agent_name} for "${reason}" until ${expires_at}`;
const ackKey = ({ message_id, agent_name }) => `ack of ${message_id} by ${agent_name}`;

function writesInAnswer({ message, reservations = [], released = [], receipts = [] }) {
  return [
    ...(message ? [messageKey(message)] : []),
    ...reservations.map(reservationKey),
    ...released.map((reservation) => `end of ${reservationKey(reservation)}`),
    ...receipts.map(ackKey),
  ];
}

function writeInEvent({ type, data }) {
  if (type === 'message.sent') return data.sender_name === 'agent-mail' ? [] : messageKey(data);
  if (type === 'message.acked') return ackKey(data);
  if (type === 'reservation.released')
    return data.cause === 'requested' ? `end of ${reservationKey(data.reservation)}` : [];
  return data.reservation && type !== 'reservation.expired' ? reservationKey(data.reservation) : [];
}

/**
 * What no two events may share unless a call ran twice. Each send, handoff and reserve has a label of
 * its own; a reservation's state has not, as handoffs can bring it back to an agent with the same expiry.
 */
function markOfCall({ type, data }) {
  if (type === 'message.sent') return data.sender_name === 'agent-mail' ? [] : data.subject;
  if (type === 'message.acked') return ackKey(data);
  if (type === 'reservation.released') return `end of reservation ${data.reservation.id}`;
  const isReserve = type === 'reservation.granted' || type === 'reservation.renewed';
  return isReserve ? `${data.reservation.reason} ${data.reservation.path}` : [];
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

/** What went wrong, by promise. Every list is empty after a good run. */
export async function findBreaches(project, agents) {
  const events = await project.events();
  const answers = agents.flatMap(({ confirmed }) => confirmed);
  return {
    'writes not there exactly once': findMismatches(answers, events),
    'overlapping reservations': findDoubleReservations(events).faults,
    'gaps in seq': events.filter(({ seq }, index) => seq !== (events[index - 1]?.seq ?? 0) + 1),
    'differences from a replay': (await project.post('admin/verify')).differences,
    'unexpected answers': agents.flatMap(({ surprises }) => surprises),
  };
}
