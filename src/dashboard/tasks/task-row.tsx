import type { VNode } from 'preact';
import type { ListedTask } from '../../tasks/tasks.answers.js';
import { useQuery } from '../data/use-query.js';
import { Badge, ImportanceBadge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Markdown } from '../parts/markdown.js';
import { Loaded } from '../parts/panel.js';
import { Paths } from '../parts/paths.js';
import { Ago } from '../parts/times.js';
import { few } from '../parts/wording.js';
import { useKept } from '../place/visit.js';
import { UndoButtons } from './undo-task.js';

/** A page of tasks shares its room for bodies, and one task alone has all of it. */
function Details({ task: { id, thread_id, updated_at } }: { task: ListedTask }): VNode {
  const result = useQuery({
    key: ['task', id, updated_at],
    load: (call) =>
      Promise.all([
        call('list_tasks', { ids: [id] }),
        // The mail that says how it ended has the time of that.
        call('list_messages', { thread_id, until: updated_at, limit: 1 }),
      ]),
  });
  return (
    <Loaded result={result}>
      {([{ tasks }, { messages }]) => {
        const { body_md, body_truncated } = tasks[0]!;
        const report = messages.find(({ created_at }) => created_at === updated_at);
        return (
          <>
            <Markdown text={body_md} />
            {body_truncated && <p class="muted">Its claimer gets the rest.</p>}
            {report && (
              <>
                <Link to={{ thread: thread_id, message: report.id }}>
                  Report from {report.sender_name}
                </Link>
                <Markdown text={report.body_md} />
              </>
            )}
            {!body_md && !report && <p class="muted">Nothing more was said.</p>}
          </>
        );
      }}
    </Loaded>
  );
}

interface Props {
  task: ListedTask;
  /** Tasks that have failed or been cancelled, which strands those that come after them. */
  lost?: ListedTask[];
}

export function TaskRow({ task, lost = [] }: Props): VNode {
  const { id, subject, state, agent_name, created_by, to, role, after, paths } = task;
  const [isOpen, setOpen] = useKept<boolean>(`task ${id}`, false);
  const terms = [
    `from ${created_by}`,
    to && `for ${to}`,
    role && `for a ${role}`,
    after.length > 0 && `after task ${few(after.map(String), 5)}`,
  ];
  const stranding = lost.find((earlier) => after.includes(earlier.id));
  const hasEnded = state !== 'open' && state !== 'claimed';
  return (
    <li>
      <div class="line">
        <span class="aside">{id}</span>
        <ImportanceBadge of={task.importance} />
        <bdi class="task grow">{subject}</bdi>
        <Ago time={task.updated_at} />
      </div>
      {paths.length > 0 && (
        <p class="detail">
          <Paths of={paths} />
        </p>
      )}
      <div class="line wraps">
        <p class="detail grow">
          {agent_name && [<AgentLink name={agent_name} />, ' · ']}
          {terms.filter(Boolean).join(' · ')}
          {stranding && [
            ' ',
            <Badge tone="danger">
              stranded: task {stranding.id} {stranding.state}
            </Badge>,
          ]}
        </p>
        <UndoButtons task={task} />
      </div>
      {(task.body_md || hasEnded) && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>Details</summary>
          {isOpen && <Details task={task} />}
        </details>
      )}
    </li>
  );
}
