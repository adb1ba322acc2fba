// How a task stands, in the words of the command line, the tools and the dashboard alike.
import { oneLine, quoted, shownPath } from '../common/plain-text.js';
import { isCommitId } from '../protocol/place.js';
import type { Outcome, Task, WaitsFor, Work } from '../tasks/tasks.answers.js';

type Terms = Pick<Task, 'state' | 'importance' | 'agent_name' | 'to' | 'role' | 'after'> &
  Partial<Pick<Task, 'reviews' | 'kept_for' | 'verdict' | 'landed_at' | 'waits_for' | 'stranded'>>;

const WAITS_NAMED = 3;

function awaited(wait: WaitsFor): string {
  if (wait.kind === 'task')
    return `task ${wait.task_id} (${wait.agent_name && wait.state === 'claimed' ? `claimed by ${wait.agent_name}` : wait.state})`;
  if (wait.kind === 'paths')
    return wait.holder ? `${shownPath(wait.path, 60)} (held by ${wait.holder})` : 'simpler paths';
  const other = wait.other_than ? ` other than ${wait.other_than}` : '';
  if (wait.kind === 'role') return `an agent${other} with the role ${wait.role}`;
  return wait.agent_name && !other ? `the agent ${wait.agent_name}` : `an agent${other}`;
}

/** Such as "waits for task 3 (open) and src/ (held by api)". Empty if it is ready. */
export function waitsInBrief({
  waits_for = [],
  stranded,
}: Pick<Terms, 'waits_for' | 'stranded'>): string {
  const rest = waits_for.length - WAITS_NAMED;
  const named = [
    ...waits_for.slice(0, WAITS_NAMED).map(awaited),
    ...(rest > 0 ? [`${rest} more`] : []),
  ];
  return named.length > 0 ? `${stranded ? 'stranded, ' : ''}waits for ${named.join(' and ')}` : '';
}

/** Such as "open, high, for the role reviewer, reviews 3". */
export function termsOfTask(task: Terms): string {
  const { state, importance, agent_name, to, role, after, reviews, kept_for, verdict } = task;
  const ifOpen = [
    (kept_for && `sent back to ${kept_for}`) ?? (to && `for ${to}`),
    role && `for the role ${role}`,
    task.waits_for
      ? waitsInBrief(task)
      : after.length > 0 && `after ${oneLine(after.join(' '), 40)}`,
  ];
  return [
    agent_name ? `${state}, ${agent_name}` : state,
    importance !== 'normal' && importance,
    reviews && `${state === 'done' && verdict === 'approve' ? 'approves' : 'reviews'} ${reviews}`,
    task.landed_at && 'landed',
    ...(state === 'open' ? ifOpen : []),
  ]
    .filter(Boolean)
    .join(', ');
}

/** Such as `branch "login", commit 0123456789ab`. A peer may have typed either. */
export function codeInBrief({ branch, commit }: Pick<Work, 'branch' | 'commit'>): string {
  const short = commit && (isCommitId(commit) ? commit.slice(0, 12) : quoted(commit, 60));
  return [branch && `branch ${quoted(branch, 100)}`, short && `commit ${short}`]
    .filter(Boolean)
    .join(', ');
}

export const OUTCOME_WORDS: Record<Outcome, string> = {
  done: 'finished it',
  failed: 'failed at it',
  cancelled: 'cancelled it',
  approve: 'approved',
  request_changes: 'asked for changes',
  given_back: 'gave it back',
  reopened: 'reopened it',
  session_ended: 'ended its session',
};
