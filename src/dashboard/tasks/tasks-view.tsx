import type { VNode } from 'preact';
import type { TaskState } from '../../tasks/tasks.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { number } from '../parts/wording.js';
import { idOf, route } from '../place/route.js';
import { NewTaskButton } from './new-task.js';
import { TaskRow } from './task-row.js';

const TITLES: Record<TaskState, string> = {
  open: 'Open',
  claimed: 'Claimed',
  failed: 'Failed',
  done: 'Done',
  cancelled: 'Cancelled',
};

/** Newest first. Alone on its page, it has all of them. */
function StatePanel({ state, limit }: { state: TaskState; limit?: number }): VNode {
  const before_id = idOf(route.value.before);
  const input = { state, sort: 'newest', before_id, limit, counts: true } as const;
  const result = useQuery(queryOf('list_tasks', input, ['task']));
  const count = result.data?.counts?.[state];
  return (
    <Panel title={TITLES[state] ?? 'Tasks'} note={!!count && number(count)}>
      <Loaded result={result}>
        {({ tasks, has_more }) => (
          <>
            <Rows items={tasks} empty="None.">
              {(task) => <TaskRow key={task.id} task={task} />}
            </Rows>
            {!limit && <Pager next={has_more && tasks.at(-1)?.id} />}
            {limit && has_more && (
              <Link class="more" to={{ view: 'tasks', state }}>
                All {number(count!)} {state}
              </Link>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function TasksView(): VNode {
  const state = route.value.state as TaskState | undefined;
  return (
    <div class={state ? 'narrow stack' : 'stack'}>
      <header class="heading">
        <h1 class="grow">Tasks</h1>
        <NewTaskButton />
      </header>
      {state ? (
        <StatePanel state={state} />
      ) : (
        <div class="overview">
          <StatePanel state="open" limit={30} />
          <StatePanel state="claimed" limit={30} />
          <div class="stack">
            <StatePanel state="failed" limit={10} />
            <StatePanel state="done" limit={10} />
            <StatePanel state="cancelled" limit={10} />
          </div>
        </div>
      )}
    </div>
  );
}
