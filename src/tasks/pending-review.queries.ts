import { type Fragment, sql } from '../store/sql.js';
import type { Table } from '../store/tables.js';
import type { TaskRecord } from './tasks.entities.js';

/** A review holds its work back until it has approved or is cancelled. */
export const isPending = ({ state }: Table<TaskRecord>): Fragment =>
  sql`${state} NOT IN ('done', 'cancelled')`;
