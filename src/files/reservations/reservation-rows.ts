import { select, type Queryable, type Statement } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';

const { id, agent_name, path, is_file, exclusive, reason, created_at, expires_at, task_id } =
  tableOf(StretchRecord);

export const RESERVATION = select(
  id,
  agent_name,
  path,
  is_file,
  exclusive,
  reason,
  created_at,
  expires_at,
  task_id,
);

type Flagged = Pick<StretchRecord, 'is_file' | 'task_id'>;
type Shown<Row> = Omit<Row, keyof Flagged> & { is_file?: boolean; task_id?: number };

/** Few reservations have `is_file` or `task_id`, and the others do not show them. */
export async function readReservations<Row extends Flagged>(
  db: Queryable,
  statement: Statement<Row>,
): Promise<Shown<Row>[]> {
  const rows = await db.rows(statement);
  return rows.map(({ is_file, task_id, ...rest }) => ({
    ...rest,
    ...(is_file && { is_file }),
    ...(task_id && { task_id }),
  }));
}
