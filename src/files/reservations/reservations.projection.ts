import type { Logged } from '../../core/events.js';
import { pageByPage, type Projection } from '../../store/projection.js';
import { sql, type Statement } from '../../store/sql.js';
import { ADD, insertRows, recordset, tableOf, updateRows, type Table } from '../../store/tables.js';
import { ReservationCount, StretchRecord } from '../files.entities.js';
import { RESERVATION_EVENTS, type ReservationEvent } from '../files.events.js';
import { patternOf } from '../patterns/pattern.js';

type Ending = Pick<StretchRecord, 'id' | 'ended_at' | 'ended_by' | 'forced_by' | 'forced_reason'>;

const ENDED_BY: Record<ReservationEvent['type'], Ending['ended_by']> = {
  'reservation.granted': null,
  'reservation.renewed': 'renewed',
  'reservation.transferred': 'transferred',
  'reservation.released': 'released',
  'reservation.expired': 'expired',
};

function stretchFrom(
  project_id: number,
  { data, seq, at, pattern }: Logged<ReservationEvent>,
): StretchRecord {
  const { key, prefix, suffix, landmarks } = pattern ?? patternOf(data.reservation);
  return {
    ...data.reservation,
    project_id,
    is_file: data.reservation.is_file ?? null,
    task_id: data.reservation.task_id ?? null,
    turn_scope: data.reservation.turn_scope ?? null,
    path_key: key,
    prefix,
    suffix,
    landmarks,
    from_seq: seq,
    from_at: at,
    ended_at: null,
    ended_by: null,
    forced_by: null,
    forced_reason: null,
  };
}

function endingOf({ type, data, at, agent_name }: Logged<ReservationEvent>): Ending {
  const isForced = type === 'reservation.released' && data.cause === 'forced';
  return {
    id: data.reservation.id,
    ended_at: at,
    ended_by: ENDED_BY[type],
    forced_by: isForced ? agent_name : null,
    forced_reason: (isForced ? data.reason : null) ?? null,
  };
}

function endStoredStretches(
  stretch: Table<StretchRecord>,
  projectId: number,
  endings: Ending[],
): Statement[] {
  if (endings.length === 0) return [];
  const { project_id, id, from_seq, ended_at, ended_by, forced_by, forced_reason } = stretch;
  // Found one by one through the key: a join could scan the project's reservations instead.
  const update = sql`
    UPDATE ${stretch} stored SET ${ended_at} = ending.${ended_at}, ${ended_by} = ending.${ended_by}, ${stretch.landmarks} = '',
      ${forced_by} = ending.${forced_by}, ${forced_reason} = ending.${forced_reason}
    FROM ${recordset(stretch, endings)} ending
    WHERE stored.ctid = (
      SELECT ctid FROM ${stretch} WHERE ${project_id} = ${projectId} AND ${id} = ending.${id}
      ORDER BY ${from_seq} DESC LIMIT 1
    )`;
  return [update];
}

/** Every event but a grant ends a stretch, and every event but a release or an expiry begins one. */
export const reservationsProjection: Projection<ReservationEvent> = {
  name: 'reservations',
  revision: 1,
  tables: [StretchRecord, ReservationCount],
  numbered: StretchRecord,
  handles: RESERVATION_EVENTS,
  apply(schema, project_id, events) {
    const begun: StretchRecord[] = [];
    const latest = new Map<number, StretchRecord>();
    const endings: Ending[] = [];
    let open = 0;
    for (const event of events) {
      const ending = endingOf(event);
      const { id, ended_by } = ending;
      if (!ended_by) open++;
      else if (latest.has(id)) Object.assign(latest.get(id)!, ending, { landmarks: '' });
      else endings.push(ending);

      if (ended_by === 'released' || ended_by === 'expired') open--;
      else latest.set(id, begun[begun.push(stretchFrom(project_id, event)) - 1]!);
    }
    const stretches = schema.table(StretchRecord);
    return [
      ...endStoredStretches(stretches, project_id, endings),
      ...insertRows(stretches, begun),
      ...insertRows(schema.table(ReservationCount), [{ project_id, open }], { open: ADD }),
    ];
  },
  amend: pageByPage((project_id, events) => [
    ...updateRows(
      tableOf(StretchRecord),
      events.map(({ data, seq }) => ({ ...data.reservation, project_id, from_seq: seq })),
      ['reason'],
    ),
    ...endStoredStretches(
      tableOf(StretchRecord),
      project_id,
      events.map(endingOf).filter(({ forced_reason }) => forced_reason !== null),
    ),
  ]),
};
