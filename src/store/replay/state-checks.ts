import { computed, replanned, sql, type Fragment, type Queryable } from '../sql.js';
import { EventRecord } from '../store.entities.js';
import { tableOf, type EntityClass } from '../tables.js';

/** Looks for a state that no calls could have led to, but a log that was edited by hand can. */
export interface StateCheck {
  table: EntityClass;
  /** Describes it, if the project has it. */
  find(db: Queryable, projectId: number): Promise<string | undefined>;
}

/** A check that fails if its query gives any row. The query selects one text. */
export function checkBy(table: EntityClass, query: (projectId: number) => Fragment): StateCheck {
  const detail = computed<{ detail: string }>`detail`;
  return {
    table,
    async find(db, projectId) {
      const text = sql`SELECT ${detail} FROM (${query(projectId)} LIMIT 1) found (detail)`;
      return (await db.rows(replanned(text)))[0]?.detail;
    },
  };
}

/** Each id is made by an event of its own, so none can be higher than the log is long. */
export function idsWithinTheLog(
  entity: EntityClass<{ project_id: number; id: number }>,
): StateCheck {
  const [table, event] = [tableOf(entity), tableOf(EventRecord)];
  return checkBy(
    entity,
    (projectId) => sql`
      SELECT 'the id ' || max(${table.id}) || ' is higher than the number of events'
      FROM ${table} WHERE ${table.project_id} = ${projectId}
      HAVING max(${table.id}) > (SELECT max(${event.seq}) FROM ${event} WHERE ${event.project_id} = ${projectId})`,
  );
}
