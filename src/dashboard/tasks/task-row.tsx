import type { VNode } from 'preact';
import type { ListedTask } from '../../tasks/tasks.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { ImportanceBadge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Markdown } from '../parts/markdown.js';
import { Loaded } from '../parts/panel.js';
import { Paths } from '../parts/paths.js';
import { Ago } from '../parts/times.js';
import { few } from '../parts/wording.js';
import { useKept } from '../place/visit.js';
import { UndoButtons } from './undo-task.js';

/** A page of tasks shares its room for bodies, and one task alone has all of it. */
function Details({ id }: { id: number }): VNode {
  return (
    <Loaded result={useQuery(queryOf('list_tasks', { ids: [id] }))}>
      {({ tasks: [task] }) => (
        <>
          <Markdown text={task!.body_md} />
          {task!.body_truncated && <p class="muted">Its claimer gets the rest.</p>}
        </>
      )}
    </Loaded>
  );
}

export function TaskRow({ task }: { task: ListedTask }): VNode {
  const { id, subject, state, agent_name, created_by, to, role, after, paths, thread_id } = task;
  const [isOpen, setOpen] = useKept<boolean>(`task ${id}`, false);
  const terms = [
    `from ${created_by}`,
    to && `for ${to}`,
    role && `for a ${role}`,
    after.length > 0 && `after task ${few(after.map(String), 5)}`,
  ];
  // Its thread begins with the report of how it ended.
  const hasReport = (state === 'done' || state === 'failed') && agent_name !== created_by;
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
          {hasReport && [' · ', <Link to={{ thread: thread_id }}>report</Link>]}
        </p>
        <UndoButtons task={task} />
      </div>
      {task.body_md && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>Details</summary>
          {isOpen && <Details id={id} />}
        </details>
      )}
    </li>
  );
}
