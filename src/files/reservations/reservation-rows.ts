import { select, type Queryable, type Statement } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { Reservation } from '../files.answers.js';
import { StretchRecord } from '../files.entities.js';

const stretch = tableOf(StretchRecord);

export const RESERVATION = select(
  stretch.id,
  stretch.agent_name,
  stretch.path,
  stretch.is_file,
  stretch.exclusive,
  stretch.reason,
  stretch.created_at,
  stretch.expires_at,
  stretch.task_id,
  stretch.turn_scope,
);

type Rare = 'is_file' | 'task_id' | 'turn_scope';

/** Few reservations have the rare members, and the others do not show them. */
export async function readReservations<Row extends Pick<StretchRecord, Rare>>(
  db: Queryable,
  statement: Statement<Row>,
): Promise<(Omit<Row, Rare> & Pick<Reservation, Rare>)[]> {
  const rows = await db.rows(statement);
  return rows.map(({ is_file, task_id, turn_scope, ...rest }) => ({
    ...rest,
    ...(is_file && { is_file }),
    ...(task_id && { task_id }),
    ...(turn_scope && { turn_scope }),
  }));
}
