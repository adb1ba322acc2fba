import { AgentRecord } from '../agents/agents.entities.js';
import { isAgentOf, isNamed } from '../agents/agents.queries.js';
import { StretchRecord } from '../files/files.entities.js';
import { checkBy, idsWithinTheLog } from '../store/replay/state-checks.js';
import { sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { TaskLink, TaskRecord } from './tasks.entities.js';
import { inState } from './tasks.queries.js';

const task = tableOf(TaskRecord, 'task');
const link = tableOf(TaskLink, 'link');
const agent = tableOf(AgentRecord, 'agent');
const stretch = tableOf(StretchRecord, 'stretch');

export const TASK_CHECKS = [
  idsWithinTheLog(TaskRecord),
  checkBy(
    TaskRecord,
    (projectId) => sql`
      SELECT 'task ' || ${task.id} || ' was created by no agent of the project' FROM ${task}
      WHERE ${task.project_id} = ${projectId} AND NOT ${isAgentOf(projectId, task.created_by)}`,
  ),
  checkBy(
    TaskRecord,
    (projectId) => sql`
      SELECT 'task ' || ${task.id} || ' is claimed by no running agent' FROM ${task}
      WHERE ${inState(projectId, 'claimed')}
        AND NOT EXISTS (SELECT FROM ${agent} WHERE ${isNamed(projectId, task.agent_name)} AND ${agent.state} = 'started')`,
  ),
  checkBy(
    TaskLink,
    (projectId) => sql`
      SELECT 'task ' || ${link.task_id} || ' comes after no other task' FROM ${link}
      WHERE ${link.project_id} = ${projectId} AND NOT EXISTS (
        SELECT FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${link.after_id} AND ${task.id} <> ${link.task_id})`,
  ),
  checkBy(
    StretchRecord,
    (projectId) => sql`
      SELECT 'reservation ' || ${stretch.id} || ' has outlived its claim' FROM ${stretch}
      WHERE ${stretch.project_id} = ${projectId} AND ${stretch.ended_by} IS NULL AND ${stretch.task_id} IS NOT NULL
        AND NOT EXISTS (
          SELECT FROM ${task} WHERE ${task.project_id} = ${projectId} AND ${task.id} = ${stretch.task_id}
            AND ${task.state} = 'claimed' AND ${task.agent_name} = ${stretch.agent_name})`,
  ),
];
