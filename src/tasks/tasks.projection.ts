import { unique } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Logged } from '../core/events.js';
import { coveringKeys } from '../files/patterns/covering-keys.js';
import { pageByPage, type Projection } from '../store/projection.js';
import { sql, textsOf, type Statement } from '../store/sql.js';
import { insertRows, tableOf, updateRows, type Schema } from '../store/tables.js';
import { TaskLink, TaskRecord } from './tasks.entities.js';
import { TASK_EVENTS, type TaskCreated, type TaskEvent } from './tasks.events.js';
import { patternsOf } from './tasks.rules.js';
import { audienceOf, placeOf } from './who-gets-a-task.rules.js';

type Change = Pick<TaskRecord, 'id' | 'state' | 'agent_name' | 'updated_at'>;

function rowOf(project_id: number, { data, at }: Logged<TaskCreated>): TaskRecord {
  return {
    ...data,
    project_id,
    state: 'open',
    agent_name: null,
    created_at: at,
    updated_at: at,
    audience: audienceOf(data),
    role_key: data.role && nameKey(data.role),
    place: placeOf(data),
    is_blocked: data.after.length > 0,
    covering_keys: coveringKeys(patternsOf(data)),
    obstacle: '',
    bytes: Buffer.byteLength(data.paths.join()),
  };
}

function changeOf({ type, data, at }: Logged<Exclude<TaskEvent, TaskCreated>>): Change {
  const change = { id: data.task_id, updated_at: at };
  if (type === 'task.reopened') return { ...change, state: 'open', agent_name: null };
  const state = type === 'task.claimed' ? 'claimed' : data.state;
  return { ...change, state, agent_name: data.agent_name };
}

/** Sets `is_blocked` for these tasks, and for those that come after the changed ones. */
function updateBlocked(
  schema: Schema,
  projectId: number,
  ids: number[],
  changed: number[],
): Statement[] {
  if (ids.length + changed.length === 0) return [];
  const [task, link] = [schema.table(TaskRecord), schema.table(TaskLink)];
  const { project_id, id, state, is_blocked } = task;
  const update = sql`
    UPDATE ${task} SET ${is_blocked} = NOT ${is_blocked} WHERE ctid = ANY(ARRAY(
      SELECT later.ctid FROM (
        SELECT given::bigint FROM ${textsOf(ids.map(String))} AS given
        UNION SELECT found.* FROM ${textsOf(changed.map(String))} AS changed, LATERAL (
          SELECT ${link.task_id} FROM ${link}
          WHERE ${link.project_id} = ${projectId} AND ${link.after_id} = changed::bigint OFFSET 0
        ) found
      ) wanted (wanted_id), LATERAL (
        SELECT ctid, ${is_blocked}, ${task.after} FROM ${task} WHERE ${project_id} = ${projectId} AND ${id} = wanted_id LIMIT 1
      ) later
      WHERE later.${is_blocked} <> EXISTS (
        SELECT FROM jsonb_array_elements_text(later.${task.after}) AS earlier
        WHERE (SELECT ${state} FROM ${task} WHERE ${project_id} = ${projectId} AND ${id} = earlier::bigint) IS DISTINCT FROM 'done')))`;
  return [update];
}

export const tasksProjection: Projection<TaskEvent> = {
  name: 'tasks',
  revision: 1,
  tables: [TaskRecord, TaskLink],
  numbered: TaskRecord,
  handles: TASK_EVENTS,
  apply(schema, project_id, events) {
    const rows = events
      .filter((event) => event.type === 'task.created')
      .map((event) => rowOf(project_id, event));
    const changes = events.filter((event) => event.type !== 'task.created').map(changeOf);
    const links = rows.flatMap(({ id, after }) =>
      after.map((after_id) => ({ project_id, after_id, task_id: id })),
    );
    const latest = new Map(changes.map((change) => [change.id, { ...change, project_id }]));
    return [
      ...insertRows(schema.table(TaskRecord), rows),
      ...insertRows(schema.table(TaskLink), links, {}),
      ...updateRows(
        schema.table(TaskRecord),
        [...latest.values()],
        ['state', 'agent_name', 'updated_at'],
      ),
      ...updateBlocked(
        schema,
        project_id,
        unique(links.map(({ task_id }) => task_id)),
        unique(changes.filter(({ state }) => state !== 'claimed').map(({ id }) => id)),
      ),
    ];
  },
  amend: pageByPage((project_id, events) =>
    updateRows(
      tableOf(TaskRecord),
      events.flatMap(({ type, data }) => (type === 'task.created' ? { ...data, project_id } : [])),
      ['subject', 'body_md'],
    ),
  ),
};
