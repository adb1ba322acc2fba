// The part of the tasks' projection that keeps their outcomes.
import type { Logged } from '../../core/events.js';
import type { MessageSent } from '../../mail/mail.events.js';
import { type Fragment, sql, type Statement } from '../../store/sql.js';
import { insertRows, recordset, type Schema, type Table, tableOf } from '../../store/tables.js';
import type { Outcome } from '../tasks.answers.js';
import { OutcomeRecord, TaskRecord } from '../tasks.entities.js';
import type { TaskEvent } from '../tasks.events.js';
import { readReport } from './report.rules.js';

type Event = Logged<TaskEvent | MessageSent>;
type Row = Pick<OutcomeRecord, 'task_id' | 'seq' | 'agent_name'> & Partial<OutcomeRecord>;

function outcomeOf({ type, data }: Event): Outcome | undefined {
  if (type === 'task.finished') return data.verdict ?? data.state;
  if (type !== 'task.reopened' || data.cause === 'review') return undefined;
  if (data.cause === 'session_ended') return data.cause;
  return data.turn?.given_up_by ? 'given_back' : 'reopened';
}

function rowsOf(project_id: number, events: Event[]): Row[] {
  const claimers = new Map<number, string>();
  return events.flatMap((event): Row[] => {
    if (event.type === 'task.claimed') claimers.set(event.data.task_id, event.data.agent_name);
    const outcome = outcomeOf(event);
    if (!outcome || (event.type !== 'task.finished' && event.type !== 'task.reopened')) return [];
    const { type, data, seq, at } = event;
    const { task_id, work } = data;
    const agent_name = event.agent_name ?? claimers.get(task_id) ?? null;
    const reviewed_id = type === 'task.finished' ? data.reviews : undefined;
    return [
      {
        ...work,
        project_id,
        task_id,
        seq,
        at,
        outcome,
        agent_name,
        reviewed_id,
        is_bare: !work?.branch && !work?.commit,
      },
    ];
  });
}

/**
 * A reopening at a session's end names no agent, so this copies the claimer from the task. It must run before
 * the task's own row is updated.
 */
function nameClaimers(schema: Schema, projectId: number, rows: Row[]): Statement[] {
  const [outcome, task] = [schema.table(OutcomeRecord), schema.table(TaskRecord, 'task')];
  return rows.map(
    ({ task_id, seq }) => sql`
      UPDATE ${outcome} SET ${outcome.agent_name} = (
        SELECT ${task.agent_name} FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${task_id})
      WHERE ${outcome.project_id} = ${projectId} AND ${outcome.task_id} = ${task_id} AND ${outcome.seq} = ${seq}`,
  );
}

/** A report comes right after the event that it is about, in the same write. */
function addReports(
  outcome: Table<OutcomeRecord>,
  projectId: number,
  sent: Logged<MessageSent>[],
): Statement[] {
  const reports = sent.flatMap(({ data, seq, at }) => {
    const report = readReport(data);
    return report ? { ...report, seq: seq - 1, at, agent_name: data.sender_name } : [];
  });
  if (reports.length === 0) return [];
  const { project_id, task_id, seq, at, agent_name, message_id, body_md, branch, commit } = outcome;
  const ifBare = (column: Fragment): Fragment =>
    sql`${column} = CASE WHEN stored.${outcome.is_bare} THEN given.${column} ELSE stored.${column} END`;
  const update = sql`
    UPDATE ${outcome} stored SET ${message_id} = given.${message_id}, ${body_md} = given.${body_md}, ${ifBare(branch)}, ${ifBare(commit)}
    FROM ${recordset(outcome, reports)} given
    WHERE stored.ctid = (
      SELECT ctid FROM ${outcome} WHERE ${project_id} = ${projectId} AND ${task_id} = given.${task_id} AND ${seq} = given.${seq}
        AND ${at} = given.${at} AND ${agent_name} = given.${agent_name})`;
  return [update];
}

function markLanded(
  outcome: Table<OutcomeRecord>,
  projectId: number,
  events: Event[],
): Statement[] {
  const landed = events.flatMap(({ type, data, seq, at }) =>
    type === 'task.landed' ? { ...data, seq, landed_at: at } : [],
  );
  const { project_id, task_id, seq, landed_at, landed_in } = outcome;
  const update = sql`
    UPDATE ${outcome} stored SET ${landed_at} = given.${landed_at}, ${landed_in} = given.${landed_in}
    FROM ${recordset(outcome, landed)} given
    WHERE stored.ctid = (
      SELECT ctid FROM ${outcome} WHERE ${project_id} = ${projectId} AND ${task_id} = given.${task_id} AND ${seq} < given.${seq}
      ORDER BY ${seq} DESC LIMIT 1)`;
  return landed.length > 0 ? [update] : [];
}

export function applyOutcomes(schema: Schema, projectId: number, events: Event[]): Statement[] {
  const [outcome, rows] = [schema.table(OutcomeRecord), rowsOf(projectId, events)];
  return [
    ...insertRows(outcome, rows as OutcomeRecord[]),
    ...nameClaimers(
      schema,
      projectId,
      rows.filter(({ agent_name }) => agent_name === null),
    ),
    ...addReports(
      outcome,
      projectId,
      events.filter((event) => event.type === 'message.sent'),
    ),
    ...markLanded(outcome, projectId, events),
  ];
}

/** A message that was redacted may be no report any more. */
export function amendReports(projectId: number, sent: Logged<MessageSent>[]): Statement[] {
  const outcome = tableOf(OutcomeRecord);
  const { message_id, body_md, branch, commit, is_bare } = outcome;
  const forget = sql`
    UPDATE ${outcome} SET ${message_id} = NULL, ${body_md} = NULL,
      ${branch} = CASE WHEN NOT ${is_bare} THEN ${branch} END, ${commit} = CASE WHEN NOT ${is_bare} THEN ${commit} END
    WHERE ${outcome.project_id} = ${projectId} AND ${message_id} = ANY(${sent.map(({ data }) => data.id)}::bigint[])`;
  return sent.length > 0 ? [forget, ...addReports(outcome, projectId, sent)] : [];
}
