import { sql, type Fragment } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { StretchRecord } from '../files.entities.js';

const { project_id } = tableOf(StretchRecord);

/** Each of these indexes begins with its own way to write `project_id`. */
const FIRST_COLUMNS = {
  holds_by_prefix: sql`${project_id} + 0`,
  holds_by_landmarks: sql`${project_id} / 1`,
  holds_by_length: sql`${project_id} * 1`,
  holds_by_block: sql`${project_id} - 0`,
  holds_by_key: sql`${project_id} | 0`,
  holds_by_expiry: sql`${project_id} # 0`,
};

/** Narrows stretches to a project, so that stale statistics cannot plan a query onto another index. */
export const inProjectBy = (index: keyof typeof FIRST_COLUMNS, projectId: number): Fragment =>
  sql`(${FIRST_COLUMNS[index]}) = ${projectId}`;
