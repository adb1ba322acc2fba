import type { VNode } from 'preact';
import { unique } from '../../common/collections.js';
import type { ListedTask } from '../../tasks/tasks.answers.js';
import { waitsInBrief } from '../../wording/task-words.js';
import { Badge, ImportanceBadge, type Tone } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Paths } from '../parts/paths.js';
import { Ago } from '../parts/times.js';
import { route } from '../place/route.js';
import { useKept } from '../place/visit.js';
import type { Rails } from './graph.rules.js';
import { TaskDetails } from './task-details.js';
import { TaskButtons } from './undo-task.js';

const LINKS_SHOWN = 5;

/** How far it has come, from plan through review to landed. */
export function stageOf(task: ListedTask, isInReview = false): [words: string, tone: Tone] {
  const { state, stranded, waits_for = [], kept_for, landed_at, verdict } = task;
  if (state === 'open') {
    if (stranded) return ['stranded', 'danger'];
    return kept_for
      ? ['sent back', 'warning']
      : [waits_for.length > 0 ? 'waiting' : 'ready', 'plain'];
  }
  if (state !== 'done')
    return [state, ({ claimed: 'info', failed: 'danger', cancelled: 'plain' } as const)[state]];
  if (landed_at) return ['landed', 'good'];
  return isInReview ? ['in review', 'info'] : [verdict ? 'approved' : 'done', 'good'];
}

export const TaskLinks = ({ ids }: { ids: number[] }): VNode => (
  <>
    {ids
      .slice(0, LINKS_SHOWN)
      .map((id, at) => [at > 0 && ', ', <Link to={{ view: 'tasks', task: id }}>{id}</Link>])}
    {ids.length > LINKS_SHOWN && ` +${ids.length - LINKS_SHOWN}`}
  </>
);

function RailLines({ own, above, below, from, tone }: Rails & { tone: Tone }): VNode {
  const [left, right] = [Math.min(own, ...from), Math.max(own, ...from)];
  return (
    <span class="rails" aria-hidden="true">
      {unique([...above, ...below]).map((lane) => (
        <i
          class={`rail ${above.includes(lane) ? 'above' : ''} ${below.includes(lane) ? 'below' : ''}`}
          style={{ '--lane': lane }}
        />
      ))}
      {right > left && <i class="join" style={{ '--lane': left, '--lanes': right - left }} />}
      {from
        .filter((lane) => lane !== own)
        .map((lane) => (
          <i class="fork" style={{ '--lane': lane }} />
        ))}
      <i class={`node ${tone}`} style={{ '--lane': own }} />
    </span>
  );
}

interface Props {
  task: ListedTask;
  isInReview?: boolean;
  /** In a graph: its lines, and how many lanes its plan has. */
  rails?: Rails & { width: number };
}

export function TaskRow({ task, isInReview, rails }: Props): VNode {
  const { id, subject, state, agent_name, created_by, to, role, after, reviews, paths, branch } =
    task;
  const isChosen = route.value.task === String(id);
  const [isOpen, setOpen] = useKept<boolean>(`task ${id}`, isChosen);
  const [stage, tone] = stageOf(task, isInReview);
  const terms = [
    agent_name && <AgentLink name={agent_name} />,
    branch && <bdi>{branch}</bdi>,
    `from ${created_by}`,
    to && `for ${to}`,
    role && `for the role ${role}`,
    reviews && ['reviews ', <TaskLinks ids={[reviews]} />],
    after.length > 0 && ['after ', <TaskLinks ids={after} />],
  ].filter(Boolean);
  const waits = waitsInBrief({ waits_for: task.waits_for });
  return (
    <li
      class={rails && 'on-rails'}
      style={rails && { '--width': rails.width }}
      aria-current={isChosen || undefined}
    >
      {rails && <RailLines {...rails} tone={tone} />}
      <div class="line">
        <Link class="aside" to={{ view: 'tasks', task: id }}>
          {id}
        </Link>
        <span class="grow">
          <Badge tone={tone}>{stage}</Badge> <ImportanceBadge of={task.importance} />{' '}
          <bdi class="task">{subject}</bdi>
        </span>
        <Ago time={task.updated_at} />
      </div>
      <div class="line wraps">
        <p class="detail grow">
          {terms.map((term, at) => [at > 0 && ' · ', term])}
          {paths.length > 0 && [' · ', <Paths of={paths} />]}
          {waits && <span class="waits"> · {waits}</span>}
        </p>
        <TaskButtons task={task} />
      </div>
      {(task.body_md !== '' || task.attempts > 0 || state !== 'open') && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>Details</summary>
          {isOpen && <TaskDetails id={id} />}
        </details>
      )}
    </li>
  );
}
