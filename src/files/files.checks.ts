import { isAgentOf } from '../agents/agents.queries.js';
import { checkBy, idsWithinTheLog } from '../store/replay/state-checks.js';
import { sql, type Fragment } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { findStoredConflict } from './conflicts/stored-conflicts.js';
import { ReservationCount, StretchRecord } from './files.entities.js';

const stretch = tableOf(StretchRecord, 'stretch');
const count = tableOf(ReservationCount, 'counted');

const openIn = (projectId: number): Fragment =>
  sql`${stretch} WHERE ${stretch.project_id} = ${projectId} AND ${stretch.ended_by} IS NULL`;

export const FILE_CHECKS = [
  idsWithinTheLog(StretchRecord),
  checkBy(
    StretchRecord,
    (projectId) => sql`
      SELECT 'reservation ' || ${stretch.id} || ' is held by no agent of the project'
      FROM ${openIn(projectId)} AND NOT ${isAgentOf(projectId, stretch.agent_name)}`,
  ),
  checkBy(
    ReservationCount,
    (projectId) => sql`
      SELECT 'a reservation changes or ends without being held' FROM ${count}
      WHERE ${count.project_id} = ${projectId}
        AND ${count.open} <> (SELECT count(*) FROM ${openIn(projectId)})`,
  ),
  { table: StretchRecord, find: findStoredConflict },
];
