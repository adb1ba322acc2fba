import { groupBy } from '../../common/collections.js';
import { inBrief, type Notice } from '../../mail/notices.rules.js';
import type { CodeLocation, TaskEvent } from '../tasks.events.js';
import type { LeftTask } from '../tasks.queries.js';
import { taskList } from '../tasks.rules.js';
import { requeued } from '../who-gets-a-task.rules.js';
import { noLongerKept } from './review.rules.js';

export const claimsAmong = (left: LeftTask[]): LeftTask[] =>
  left.filter(({ state }) => state === 'claimed');

function noticeOf(to: string, agentName: string, left: LeftTask[], how: string): Notice {
  const part = (title: string, tasks: LeftTask[]): string[] =>
    tasks.length > 0 ? [`${title}\n\n${taskList(tasks)}`] : [];
  return {
    to,
    importance: 'high',
    subject: `${agentName} ${how} without finishing: ${inBrief(left.map(({ subject }) => subject))}`,
    body_md: [
      ...part(
        'Open again, for another agent to claim:',
        left.filter((task) => task.to === null),
      ),
      ...part(
        `Open, but only for ${agentName}:`,
        left.filter((task) => task.to !== null),
      ),
    ].join('\n\n'),
    advice: left.some((task) => task.to !== null) ? ['taskLeft'] : [],
    premises: left.map(({ id }) => ({ kind: 'task_open', id })),
  };
}

/** A claim lasts as long as its session. Each creator hears once of all its tasks that the agent leaves. */
export function leaveTasks(
  agentName: string,
  left: LeftTask[],
  how = 'ended',
  work: CodeLocation = {},
): { events: TaskEvent[]; notices: Notice[] } {
  const others = left.filter(({ created_by }) => created_by !== agentName);
  return {
    events: [
      ...claimsAmong(left).map((task): TaskEvent => ({
        type: 'task.reopened',
        agent_name: null,
        data: { task_id: task.id, cause: 'session_ended', work, turn: requeued(task) },
      })),
      ...left.filter(({ state, kept_for }) => state === 'open' && kept_for).map(noLongerKept),
    ],
    notices: [...groupBy(others, ({ created_by }) => created_by)].map(([to, own]) =>
      noticeOf(to, agentName, own, how),
    ),
  };
}
