import type { VNode } from 'preact';
import type { TaskState } from '../../tasks/tasks.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { number } from '../parts/wording.js';
import { idOf, route } from '../place/route.js';
import { LandingPanel } from './landing-panel.js';
import { NewTaskButton } from './task-form.js';
import { TaskGraph } from './task-graph.js';
import { TaskRow } from './task-row.js';

/** All of one state, newest first. */
function StatePanel({ state }: { state: TaskState }): VNode {
  const input = {
    state,
    sort: 'newest',
    before_id: idOf(route.value.before),
    counts: true,
  } as const;
  const result = useQuery(queryOf('list_tasks', input, ['task']));
  const count = result.data?.counts?.[state];
  return (
    <Panel
      title={`All ${state} tasks`}
      note={!!count && number(count)}
      tools={<Link to={{ view: 'tasks' }}>All tasks</Link>}
    >
      <Loaded result={result}>
        {({ tasks, has_more }) => (
          <>
            <Rows items={tasks} empty="None.">
              {(task) => <TaskRow key={task.id} task={task} />}
            </Rows>
            <Pager next={has_more && tasks.at(-1)?.id} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function TasksView(): VNode {
  const state = route.value.state as TaskState | undefined;
  return (
    <div class="stack">
      <header class="heading">
        <h1 class="grow">Tasks</h1>
        <NewTaskButton />
      </header>
      <div class="beside">
        {state ? <StatePanel state={state} /> : <TaskGraph />}
        <LandingPanel />
      </div>
    </div>
  );
}
