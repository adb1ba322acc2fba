import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { LIMITS } from '../../protocol/limits.js';
import type { ListedTask, TasksAnswer } from '../../tasks/tasks.answers.js';
import { unionBy } from '../data/path-filter.js';
import { type Query, useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Empty, Filter, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { number, passes } from '../parts/wording.js';
import { useFilterInAddress } from '../place/filter-in-address.js';
import { idOf, route } from '../place/route.js';
import { isUnfinished, plansOf, railsOf } from './graph.rules.js';
import { stageOf, TaskRow } from './task-row.js';

/** The newest tasks, and any older ones that are claimed, have failed or were asked for. */
const graphQuery = (chosen: number | undefined): Query<TasksAnswer> => ({
  key: ['graph', chosen],
  topics: ['task', 'reservation', 'session'],
  keepsLastAnswer: true,
  load: async (call) => {
    const newest = await call('list_tasks', {
      sort: 'newest',
      limit: LIMITS.pageSize,
      counts: true,
    });
    const before_id = newest.tasks.at(-1)?.id;
    const older = [
      ...(['claimed', 'failed'] as const)
        .filter(
          (state) =>
            newest.counts![state] > newest.tasks.filter((task) => task.state === state).length,
        )
        .map((state) => ({ state })),
      ...(chosen && before_id && chosen < before_id ? [{ ids: [chosen] }] : []),
    ];
    const pages = await Promise.all(
      older.map((filter) => call('list_tasks', { ...filter, before_id })),
    );
    return {
      ...newest,
      tasks: unionBy(({ id }) => id, newest.tasks, ...pages.map(({ tasks }) => tasks)),
    };
  },
});

function Graph({
  tasks,
  filter,
  chosen,
}: {
  tasks: ListedTask[];
  filter: string;
  chosen?: number;
}): VNode {
  const inReview = new Set(tasks.filter(isUnfinished).map(({ reviews }) => reviews));
  const matches = (task: ListedTask): boolean => {
    const { id, subject, agent_name, to, role, branch, state, paths } = task;
    return (
      filter.trim().replace('#', '') === String(id) ||
      passes(
        filter,
        subject,
        agent_name,
        to,
        role,
        branch,
        state,
        stageOf(task, inReview.has(id))[0],
        ...paths,
      )
    );
  };
  const rows = plansOf(tasks)
    .filter((plan) => !chosen || plan.some(({ id }) => id === chosen))
    .flatMap((plan) => {
      const shown = plan.filter(matches);
      const rails = railsOf(shown);
      const width = 1 + Math.max(...rails.flatMap(({ own, above }) => [own, ...above]));
      return shown.map((task, at) => ({ task, rails: { ...rails[at]!, width } }));
    });
  const empty =
    chosen || filter
      ? 'No task matches.'
      : 'No tasks yet. agent-mail task plan puts up a whole plan.';
  return (
    <Rows items={rows} first={[chosen ? Infinity : 30, `tasks ${chosen}`]} empty={empty}>
      {({ task, rails }) => (
        <TaskRow
          key={`${task.id} ${chosen}`}
          task={task}
          rails={rails}
          isInReview={inReview.has(task.id)}
        />
      )}
    </Rows>
  );
}

export function TaskGraph(): VNode {
  const chosen = idOf(route.value.task);
  const [filter, setFilter] = useFilterInAddress();
  const result = useQuery(graphQuery(chosen));
  const counts = Object.entries(result.data?.counts ?? {}).filter(([, count]) => count > 0);
  useEffect(
    () => document.querySelector('.on-rails[aria-current]')?.scrollIntoView({ block: 'center' }),
    [chosen, result.data === undefined],
  );
  return (
    <Panel
      title={chosen ? `Task ${chosen} and its plan` : 'All tasks'}
      note={
        chosen ? (
          <Link to={{ view: 'tasks' }}>All tasks</Link>
        ) : (
          counts.map(([state, count], at) => [
            at > 0 && ' · ',
            <Link to={{ view: 'tasks', state }}>{`${number(count)} ${state}`}</Link>,
          ])
        )
      }
      tools={<Filter label="Filter tasks" value={filter} onChange={setFilter} />}
    >
      <Loaded result={result}>
        {({ tasks, has_more }) => (
          <>
            <Graph tasks={tasks} filter={filter} chosen={chosen} />
            {has_more && (
              <Empty>
                Only the newest {LIMITS.pageSize} are drawn, with older ones that are claimed or
                have failed. The counts above lead to all.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
