import type { VNode } from 'preact';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { ListedTask, TaskState } from '../../tasks/tasks.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery, type Query } from '../data/use-query.js';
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

const lostAmong = (ids: number[]): Query<ListedTask[]> => ({
  key: ['lost', ids],
  topics: ['task'],
  keepsLastAnswer: true,
  load: async (call) => {
    const states = ids.length > 0 ? (['failed', 'cancelled'] as const) : [];
    const pages = states.map((state) => call('list_tasks', { state, ids, limit: LIMITS.pageSize }));
    return (await Promise.all(pages)).flatMap(({ tasks }) => tasks);
  },
});

/** Newest first. Alone on its page, it has all of them. */
function StatePanel({ state, limit }: { state: TaskState; limit?: number }): VNode {
  const before_id = idOf(route.value.before);
  const input = { state, sort: 'newest', before_id, limit, counts: true } as const;
  const result = useQuery(queryOf('list_tasks', input, ['task']));
  const ids = unique(
    state === 'open' ? (result.data?.tasks.flatMap(({ after }) => after) ?? []) : [],
  );
  const lost = useQuery(lostAmong(ids.slice(0, LIMITS.idsPerCall))).data;
  const count = result.data?.counts?.[state];
  return (
    <Panel title={TITLES[state] ?? 'Tasks'} note={!!count && number(count)}>
      <Loaded result={result}>
        {({ tasks, has_more }) => (
          <>
            <Rows items={tasks} empty="None.">
              {(task) => <TaskRow key={task.id} task={task} lost={lost} />}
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
