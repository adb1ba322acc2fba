import { unique } from '../common/collections.js';
import { nameKey } from '../common/text.js';
import type { Instant } from '../common/time.js';
import type { Logged } from '../core/events.js';
import { coveringKeys } from '../files/patterns/covering-keys.js';
import { MessageSent } from '../mail/mail.events.js';
import { pageByPage, type Projection } from '../store/projection.js';
import { sql, type Statement } from '../store/sql.js';
import {
  ADD,
  insertRows,
  recordset,
  type Schema,
  type Table,
  tableOf,
  updateRows,
} from '../store/tables.js';
import { amendReports, applyOutcomes } from './outcomes/outcomes.projection.js';
import { OutcomeRecord, TaskLink, TaskRecord } from './tasks.entities.js';
import {
  type Queueing,
  TASK_EVENTS,
  type TaskCreated,
  type TaskEvent,
  type TaskUpdated,
} from './tasks.events.js';
import { earlierOf, patternsOf } from './tasks.rules.js';
import { updateBlocked } from './waiting/blocking.queries.js';
import { audienceOf, placeOf } from './who-gets-a-task.rules.js';

type Event = Logged<TaskEvent | MessageSent>;
type TermsEvent = Logged<TaskCreated | TaskUpdated>;
type Change = Pick<TaskRecord, 'id' | 'state' | 'agent_name' | 'state_seq' | 'attempts'>;

const QUEUEING = ['audience', 'role_key', 'place', 'kept_for', 'given_up_by', 'setbacks'] as const;
const TERMS = [
  ...(['subject', 'body_md', 'importance', 'to', 'role', 'exclusive', 'after', 'reviews'] as const),
  ...(['thread_id', 'paths', 'files', 'covering_keys', 'obstacle', 'bytes', 'terms_seq'] as const),
];

const hasTerms = (event: Event): event is TermsEvent =>
  event.type === 'task.created' || event.type === 'task.updated';

function lineOf(id: number, turn: Queueing): Pick<TaskRecord, 'id' | (typeof QUEUEING)[number]> {
  const { role, kept_for, given_up_by, setbacks } = turn;
  const role_key = role && !kept_for ? nameKey(role) : null;
  const [audience, place] = [audienceOf(turn), placeOf(id, turn)];
  return { id, audience, role_key, place, kept_for, given_up_by, setbacks };
}

const firstQueueing = ({ data }: TermsEvent): Queueing => ({
  kept_for: null,
  ...data,
  given_up_by: null,
  setbacks: 0,
});

/** The row of a task that nobody has claimed yet. */
function rowOf(project_id: number, event: TermsEvent): TaskRecord {
  const { data, at, seq } = event;
  return {
    exclusive: true,
    reviews: null,
    ...data,
    ...lineOf(data.id, firstQueueing(event)),
    project_id,
    state: 'open',
    agent_name: null,
    attempts: 0,
    is_blocked: false,
    created_at: at,
    updated_at: at,
    terms_seq: seq,
    state_seq: seq,
    covering_keys: coveringKeys(patternsOf(data)),
    obstacle: '',
    bytes: Buffer.byteLength(data.paths.join()),
  };
}

/** What some events do to the tasks that there are: for each task, the last word on each part of its row. */
class Changes {
  readonly terms = new Map<number, TermsEvent>();
  readonly lines = new Map<number, Partial<TaskRecord>>();
  readonly states = new Map<number, Change>();
  readonly times = new Map<number, Instant>();

  constructor(events: Event[]) {
    for (const event of events) this.add(event);
  }

  private add(event: Event): void {
    if (event.type === 'message.sent' || event.type === 'task.landed') return;
    if (hasTerms(event)) this.terms.set(event.data.id, event);
    if (event.type === 'task.created') return;
    const { type, data, seq: state_seq, at } = event;
    const id = type === 'task.updated' ? data.id : data.task_id;
    this.times.set(id, at);
    const turn =
      type === 'task.updated' ? firstQueueing(event) : type === 'task.reopened' && data.turn;
    if (turn) this.lines.set(id, lineOf(id, turn));
    if (type === 'task.updated') return;
    const attempts = (this.states.get(id)?.attempts ?? 0) + Number(type === 'task.claimed');
    const state =
      type === 'task.finished' ? data.state : type === 'task.claimed' ? 'claimed' : 'open';
    const agent_name = type === 'task.reopened' ? null : data.agent_name;
    this.states.set(id, { id, state, agent_name, state_seq, attempts });
  }
}

function updateTasks(task: Table<TaskRecord>, project_id: number, changes: Changes): Statement[] {
  const { terms, lines, states, times } = changes;
  const keyed = (rows: Iterable<Partial<TaskRecord>>): Partial<TaskRecord>[] =>
    [...rows].map((row) => ({ ...row, project_id, updated_at: times.get(row.id!) }));
  const updated = [...terms.values()].filter(({ type }) => type === 'task.updated');
  return [
    ...updateRows(task, keyed(updated.map((each) => rowOf(project_id, each))), [
      ...TERMS,
      'updated_at',
    ]),
    ...updateRows(task, keyed(lines.values()), [...QUEUEING]),
    ...updateRows(
      task,
      keyed(states.values()),
      ['state', 'agent_name', 'state_seq', 'attempts', 'updated_at'],
      { attempts: ADD },
    ),
  ];
}

function deleteLinks(
  link: Table<TaskLink>,
  projectId: number,
  gone: Omit<TaskLink, 'project_id'>[],
): Statement[] {
  const { project_id, after_id, task_id } = link;
  const remove = sql`
    DELETE FROM ${link} WHERE ctid = ANY(ARRAY(
      SELECT (SELECT ctid FROM ${link} WHERE ${project_id} = ${projectId} AND ${after_id} = gone.${after_id} AND ${task_id} = gone.${task_id})
      FROM ${recordset(link, gone)} gone))`;
  return gone.length > 0 ? [remove] : [];
}

function applyTasks(schema: Schema, project_id: number, events: Event[]): Statement[] {
  const [task, link] = [schema.table(TaskRecord), schema.table(TaskLink)];
  const changes = new Changes(events);
  const created = events.filter((event) => event.type === 'task.created');
  const gone = events
    .filter((event) => event.type === 'task.updated')
    .flatMap(({ data }) =>
      data.no_longer_after.map((after_id) => ({ after_id, task_id: data.id })),
    );
  const links = [...changes.terms.values()].flatMap(({ data }) =>
    earlierOf(data).map((after_id) => ({ project_id, after_id, task_id: data.id })),
  );
  const changed = unique([
    ...links.map(({ task_id }) => task_id),
    ...gone.flatMap(({ after_id, task_id }) => [after_id, task_id]),
    ...events.flatMap(({ type, data }) =>
      type === 'task.finished' || type === 'task.reopened' ? data.task_id : [],
    ),
  ]);
  return [
    ...insertRows(
      task,
      created.map((event) => rowOf(project_id, event)),
    ),
    ...deleteLinks(link, project_id, gone),
    ...insertRows(link, links, {}),
    ...applyOutcomes(schema, project_id, events),
    ...updateTasks(task, project_id, changes),
    ...updateBlocked(schema, project_id, changed),
  ];
}

function amendTerms(projectId: number, events: TermsEvent[]): Statement[] {
  const task = tableOf(TaskRecord);
  return events.map(
    ({ data, seq }) => sql`
      UPDATE ${task} SET ${task.subject} = ${data.subject}, ${task.body_md} = ${data.body_md}
      WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${data.id} AND ${task.terms_seq} = ${seq}`,
  );
}

export const tasksProjection: Projection<TaskEvent | MessageSent> = {
  name: 'tasks',
  revision: 2,
  tables: [TaskRecord, TaskLink, OutcomeRecord],
  numbered: TaskRecord,
  handles: [...TASK_EVENTS, MessageSent],
  apply: applyTasks,
  amend: pageByPage((projectId, events) => [
    ...amendTerms(projectId, events.filter(hasTerms)),
    ...amendReports(
      projectId,
      events.filter((event) => event.type === 'message.sent'),
    ),
  ]),
};
