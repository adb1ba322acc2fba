import { select, sql, type Queryable, type Statement } from '../../store/sql.js';
import { insertRows, tableOf } from '../../store/tables.js';
import { StretchRecord, WaitNoticeRecord } from '../files.entities.js';
import type { ToldWait } from './wait-notices.rules.js';

const notice = tableOf(WaitNoticeRecord, 'notice');
const stretch = tableOf(StretchRecord, 'stretch');

export function listToldWaits(db: Queryable, projectId: number): Promise<ToldWait[]> {
  return db.rows(sql`
    SELECT ${select(notice.reservation_id, notice.holder, notice.waiter)} FROM ${notice}
    WHERE ${notice.project_id} = ${projectId}`);
}

/** Also forgets those of reservations that have ended. */
export function addToldWaits(project_id: number, waits: ToldWait[]): Statement[] {
  return [
    sql`
      DELETE FROM ${notice} WHERE ${notice.project_id} = ${project_id} AND NOT EXISTS (
        SELECT FROM ${stretch} WHERE ${stretch.project_id} = ${project_id}
          AND ${stretch.id} = ${notice.reservation_id} AND ${stretch.ended_by} IS NULL)`,
    ...insertRows(
      tableOf(WaitNoticeRecord),
      waits.map((wait) => ({ ...wait, project_id })),
      {},
    ),
  ];
}
