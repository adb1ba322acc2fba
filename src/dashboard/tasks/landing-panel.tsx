import type { VNode } from 'preact';
import { excerpt } from '../../common/text.js';
import type { Landing, LandingsAnswer } from '../../landings/landings.answers.js';
import { queryOf } from '../data/queries.js';
import { type Query, useQuery } from '../data/use-query.js';
import { Badge, type Tone } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Paths } from '../parts/paths.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { TaskLinks } from './task-row.js';

const LOOKS: Record<Landing['state'], [words: string, tone: Tone]> = {
  merging: ['merging', 'info'],
  checking: ['checking', 'info'],
  passed: ['passed', 'info'],
  aside: ['set aside', 'warning'],
  landed: ['landed', 'good'],
  conflict: ['conflict', 'danger'],
  failed: ['check failed', 'danger'],
  refused: ['refused', 'danger'],
  abandoned: ['abandoned', 'plain'],
};

/** Whether a lander lives is not in the log, hence the timer. */
const landingsQuery: Query<LandingsAnswer> = {
  ...queryOf('list_landings', { limit: 10 }, ['landing']),
  everyMs: 5000,
};

function LandingRow({ landing }: { landing: Landing }): VNode {
  const {
    state,
    agent_name,
    branch,
    commit,
    target,
    task_ids,
    files,
    detail,
    candidate,
    updated_at,
  } = landing;
  const [words, tone] = LOOKS[state];
  return (
    <li>
      <div class="line">
        <Badge tone={tone}>{words}</Badge>
        <span class="grow">
          <bdi>{branch || commit.slice(0, 12)}</bdi> → <bdi>{target}</bdi>
        </span>
        <Ago time={updated_at} />
      </div>
      <p class="detail">
        {agent_name ? <AgentLink name={agent_name} /> : 'a person'}
        {task_ids.length > 0 && [' · task ', <TaskLinks ids={task_ids} />]}
        {state === 'landed' && ` · as ${candidate?.slice(0, 12)}`}
        {files.length > 0
          ? [' · ', <Paths of={files} />]
          : detail && [' · ', <bdi>{excerpt(detail, 300)}</bdi>]}
      </p>
    </li>
  );
}

export function LandingPanel(): VNode {
  const result = useQuery(landingsQuery);
  const count = result.data?.line.length;
  return (
    <Panel
      title="Landing"
      note={result.data && (count ? `${count} in line, the first first` : 'nothing is in line')}
    >
      <Loaded result={result}>
        {({ line, recent }) => (
          <Rows
            items={[...line, ...recent]}
            first={[30, 'landings']}
            empty="Nothing has gone through agent-mail land."
          >
            {(landing) => <LandingRow key={landing.id} landing={landing} />}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
