import { select, type Queryable, type Statement } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';

const { id, agent_name, path, is_file, exclusive, reason, created_at, expires_at } =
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
);

type Flagged = Pick<StretchRecord, 'is_file'>;
type Shown<Row> = Omit<Row, 'is_file'> & { is_file?: boolean };

/** Few reservations have `is_file`, and the others do not show it. */
export async function readReservations<Row extends Flagged>(
  db: Queryable,
  statement: Statement<Row>,
): Promise<Shown<Row>[]> {
  const rows = await db.rows(statement);
  return rows.map(({ is_file, ...rest }) => (is_file ? { ...rest, is_file } : rest));
}
