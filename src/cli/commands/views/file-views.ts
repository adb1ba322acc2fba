import { counted, endOf, fromNow } from '../../../common/plain-text.js';
import type {
  CheckAnswer,
  HandoffAnswer,
  HistoryAnswer,
  NotHeld,
  Reservation,
  ReservationsAnswer,
  ReserveAnswer,
  WaitersAnswer,
} from '../../../files/files.answers.js';
import { conflictLines } from '../../../wording/denials.js';
import { othersLines, queuedLine } from '../../../wording/file-texts.js';
import { lines } from '../../../wording/lines.js';
import { paragraphs, section, table } from '../../system/layout.js';
import { more, sentView } from './mail-views.js';

interface Asides {
  not_held?: NotHeld[];
  unread?: number;
}

export const reservationsTable = (reservations: Reservation[]): string =>
  table(
    reservations,
    {
      id: ({ id }) => id,
      agent: ({ agent_name }) => agent_name,
      path: ({ path }) => path,
      mode: ({ exclusive }) => (exclusive ? 'exclusive' : 'shared'),
      ends: endOf,
      reason: ({ reason }) => reason,
    },
    'No reservations.',
  );

export const asides = ({ not_held = [], unread = 0 }: Asides): string =>
  paragraphs(
    section(
      'Not held',
      not_held.map(({ path, detail }) => `${path}: ${detail}`),
    ),
    unread > 0 && `You have ${counted(unread, 'unread message')}: see \`agent-mail inbox\`.`,
  );

export const heldView = (answer: Asides & { reservations: Reservation[] }): string =>
  paragraphs(reservationsTable(answer.reservations), asides(answer));

export function reserveView(answer: ReserveAnswer): string {
  if (!answer.queued) return paragraphs(heldView(answer), lines(othersLines(answer.others)));
  const queued = queuedLine(answer.ahead);
  return paragraphs([queued, ...conflictLines(answer.conflicts ?? [])].join('\n'), asides(answer));
}

export function releasedView(
  answer: Asides & { released: Reservation[]; unqueued?: string[] },
): string {
  const paths = answer.released.map(({ path }) => path);
  return paragraphs(
    section('Released', paths) || 'Nothing was released.',
    section('No longer queued for', answer.unqueued ?? []),
    asides(answer),
  );
}

export const reservationsView = ({ reservations, has_more }: ReservationsAnswer): string =>
  paragraphs(
    reservationsTable(reservations),
    more(has_more, `--after-id ${reservations.at(-1)?.id}`),
  );

export const handoffView = (answer: HandoffAnswer): string =>
  paragraphs(reservationsTable(answer.reservations), sentView(answer));

export const checkView = ({ conflicts }: CheckAnswer): string =>
  conflictLines(conflicts).join('\n') || 'No conflicts.';

export const waitersView = ({ waiters }: WaitersAnswer): string =>
  table(
    waiters,
    {
      agent: ({ agent_name, queued }) => (queued ? `${agent_name} (queued)` : agent_name),
      since: ({ since }) => fromNow(since),
      'blocked by': ({ blocked_by }) =>
        [...new Set(blocked_by.map(({ agent_name }) => agent_name))].join(', '),
      paths: ({ paths }) => paths.join(', '),
    },
    'Nobody is waiting.',
  );

export function historyView({ stretches, has_more }: HistoryAnswer): string {
  const listed = table(
    stretches,
    {
      agent: ({ agent_name }) => agent_name,
      path: ({ path }) => path,
      from: ({ from }) => from,
      until: ({ until }) => until,
      ended: ({ ended_by, forced }) =>
        forced ? `released by force by ${forced.agent_name}` : ended_by,
      reason: ({ reason }) => reason,
    },
    'No reservations.',
  );
  return paragraphs(listed, more(has_more, '--limit or --until'));
}
