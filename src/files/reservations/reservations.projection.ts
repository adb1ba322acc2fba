import type { Logged } from '../../core/events.js';
import type { Projection } from '../../store/projection.js';
import { insertRows, type Statement } from '../../store/sql.js';
import { RESERVATION_EVENTS, type ReservationEvent } from '../files.events.js';
import { storedPattern } from '../patterns/pattern.js';

const ENDS_THE_RESERVATION: ReservationEvent['type'][] = [
  'reservation.released',
  'reservation.expired',
];

function stretchFrom(project_id: number, { data, seq, at }: Logged<ReservationEvent>): object {
  const { key, prefix, suffix } = storedPattern(data.reservation.path);
  return {
    ...data.reservation,
    project_id,
    path_key: key,
    prefix,
    suffix,
    from_seq: seq,
    from_at: at,
  };
}

function endStoredStretches(projectId: number, endings: object[]): Statement[] {
  if (endings.length === 0) return [];
  // Found one by one through the key: a join could scan the project's reservations instead.
  const text = `
    UPDATE agent_mail.holds stored SET ended_at = ending.ended_at, ended_by = ending.ended_by
    FROM json_to_recordset($2) AS ending (id bigint, ended_at timestamptz, ended_by text)
    WHERE stored.ctid = (
      SELECT ctid FROM agent_mail.holds WHERE project_id = $1 AND id = ending.id
      ORDER BY from_seq DESC LIMIT 1
    )`;
  return [{ text, values: [projectId, JSON.stringify(endings)] }];
}

/** Every event but a grant ends the reservation's present stretch; those that keep the reservation begin one. */
export const reservationsProjection: Projection<ReservationEvent> = {
  name: 'holds',
  tables: ['holds', 'hold_counts'],
  numbered: 'holds',
  handles: RESERVATION_EVENTS,
  apply(project_id, events) {
    const begun: object[] = [];
    const latest = new Map<number, object>();
    const endings: object[] = [];
    let open = 0;
    for (const event of events) {
      const { id } = event.data.reservation;
      const ending = { id, ended_at: event.at, ended_by: event.type.replace('reservation.', '') };
      if (event.type === 'reservation.granted') open++;
      else if (latest.has(id)) Object.assign(latest.get(id)!, ending);
      else endings.push(ending);

      if (ENDS_THE_RESERVATION.includes(event.type)) open--;
      else latest.set(id, begun[begun.push(stretchFrom(project_id, event)) - 1]!);
    }
    return [
      ...endStoredStretches(project_id, endings),
      ...insertRows('holds', begun),
      ...insertRows(
        'hold_counts',
        [{ project_id, open }],
        'ON CONFLICT (project_id) DO UPDATE SET open = stored.open + excluded.open',
      ),
    ];
  },
};
