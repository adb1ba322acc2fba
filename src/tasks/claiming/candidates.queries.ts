import { nameKey } from '../../common/text.js';
import type { Instant } from '../../common/time.js';
import { isAnyKeyHeld } from '../../files/reservations/reservations.queries.js';
import { computed, empty, literal, select, sql, textsOf, type Queryable } from '../../store/sql.js';
import { tableOf } from '../../store/tables.js';
import { TaskRecord } from '../tasks.entities.js';
import { inLine } from '../tasks.queries.js';
import type { Claimer } from '../tasks.rules.js';

/** Nearly every claim takes the first. */
const [FIRST_PAGE, LATER_PAGES] = [8, 100];
const PAGE_BYTES = 64 * 1024;

const task = tableOf(TaskRecord, 'task');

/** An open task whose `after` are done. Its paths may not be free. */
export type Candidate = Pick<TaskRecord, 'id' | 'to' | 'role' | 'paths' | 'files' | 'updated_at'>;

export interface CandidatePage {
  candidates: Candidate[];
  now: Instant;
  isFirst: boolean;
}

export interface Search {
  audiences: string[];
  /** Without it, a task is looked at as the agent that it names would, if any. */
  claimer?: Claimer;
}

type Row = Candidate & Pick<TaskRecord, 'place'> & { found: number; now: Instant };

function findCandidates(
  db: Queryable,
  projectId: number,
  { audiences, claimer }: Search,
  { afterPlace, limit }: { afterPlace: number; limit: number },
): Promise<Row[]> {
  const roleKeys = textsOf(claimer?.roles?.map(nameKey) ?? []);
  const hasRole = sql`AND (${task.role_key} IS NULL OR ${task.role_key} IN (SELECT ${roleKeys}))`;
  const first = sql`ORDER BY ${task.place} LIMIT ${literal(limit)}`;
  // What is plainly held is passed over here, so that thousands of such tasks cost no round trip.
  const isHeld = isAnyKeyHeld(
    projectId,
    task.covering_keys,
    claimer ? sql`${claimer.name}` : task.to,
  );
  return db.rows(sql`
    SELECT ${select(task.id, task.to, task.role, task.paths, task.files, task.updated_at, task.place)},
           ${computed<Pick<Row, 'found' | 'now'>>`found, statement_timestamp() AS now`}
    FROM (
      SELECT *, count(*) OVER () AS found, sum(${task.bytes}) OVER (ORDER BY ${task.place}) - ${task.bytes} AS bytes_before
      FROM (
        SELECT task.* FROM ${textsOf(audiences)} AS wanted, LATERAL (
          SELECT * FROM ${task} WHERE ${inLine(projectId, sql`wanted`)} AND NOT ${task.is_blocked}
            AND ${task.place} > ${afterPlace} ${claimer ? hasRole : empty} AND NOT ${isHeld} ${first}
        ) task ${first}
      ) task
    ) task WHERE bytes_before < ${literal(PAGE_BYTES)} ORDER BY ${task.place}`);
}

/** In the order in which they are to be claimed. */
export async function* candidatePages(
  db: Queryable,
  projectId: number,
  search: Search,
): AsyncGenerator<CandidatePage> {
  for (let [afterPlace, limit] = [0, FIRST_PAGE]; ; limit = LATER_PAGES) {
    const candidates = await findCandidates(db, projectId, search, { afterPlace, limit });
    const last = candidates.at(-1);
    if (!last) return;
    yield { candidates, now: last.now, isFirst: afterPlace === 0 };
    if (last.found < limit && last.found === candidates.length) return;
    afterPlace = last.place;
  }
}
