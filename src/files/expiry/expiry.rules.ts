import { groupBy, partition } from '../../common/collections.js';
import type { Instant } from '../../common/time.js';
import { inBrief, pathList, type Notice } from '../../mail/notices.rules.js';
import type { Reservation } from '../files.answers.js';
import type { ReservationEvent } from '../files.events.js';

/** What a rule about reservations decided: the events to record and the notices to mail. */
export interface Decision {
  events: ReservationEvent[];
  notices: Notice[];
}

/** A reservation ends at `expires_at` exactly, whether or not its expiry has been logged. */
export const isLive = (reservation: Pick<Reservation, 'expires_at'>, now: Instant): boolean =>
  reservation.expires_at > now;

export function splitByExpiry<Open extends Pick<Reservation, 'expires_at'>>(
  open: Open[],
  now: Instant,
): { live: Open[]; overdue: Open[] } {
  const [live, overdue] = partition(open, (reservation) => isLive(reservation, now));
  return { live, overdue };
}

/** Logs the expiry of those that are overdue, and tells each former holder once. */
export function expire(reservations: Reservation[], now: Instant): Decision {
  const overdue = reservations.filter((reservation) => !isLive(reservation, now));
  const notices = [...groupBy(overdue, ({ agent_name }) => agent_name)].map(([to, own]): Notice => {
    const paths = own.map(({ path }) => path);
    return {
      to,
      importance: 'low',
      subject: `Reservation expired: ${inBrief(paths)}`,
      body_md: `You no longer hold:\n\n${pathList(paths)}`,
      advice: ['expired'],
      premises: paths.map((name) => ({ kind: 'not_held', name })),
    };
  });
  return {
    events: overdue.map((reservation) => ({
      type: 'reservation.expired',
      agent_name: null,
      data: { reservation },
    })),
    notices,
  };
}
