import { isAgentOf } from '../agents/agents.queries.js';
import { checkBy, idsWithinTheLog } from '../store/replay/state-checks.js';
import { sql } from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { Delivery, Mailbox, MessageRecord } from './mail.entities.js';

const box = tableOf(Mailbox, 'box');
const delivery = tableOf(Delivery, 'delivery');

export const MAIL_CHECKS = [
  idsWithinTheLog(MessageRecord),
  checkBy(
    Mailbox,
    (projectId) => sql`
      SELECT 'mail goes to a name that is no agent of the project' FROM ${box}
      WHERE ${box.project_id} = ${projectId} AND NOT ${isAgentOf(projectId, box.agent_name)}`,
  ),
  checkBy(
    Mailbox,
    (projectId) => sql`
      SELECT 'a message is read or acknowledged twice, or by an agent that it was not sent to'
      FROM ${box} WHERE ${box.project_id} = ${projectId} AND (${box.unread}, ${box.needs_ack}) <> (
        SELECT count(*) FILTER (WHERE ${delivery.read_at} IS NULL), count(*) FILTER (WHERE ${delivery.needs_ack})
        FROM ${delivery}
        WHERE ${delivery.project_id} = ${projectId} AND ${delivery.agent_name} = ${box.agent_name}
          AND (${delivery.read_at} IS NULL OR ${delivery.needs_ack}))`,
  ),
];
