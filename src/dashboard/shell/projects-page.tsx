import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ProjectsAnswer } from '../../sessions/sessions.answers.js';
import { projectsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Paths } from '../parts/paths.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { counted } from '../parts/wording.js';
import { replaceRoute, route } from '../place/route.js';
import { Frame } from './frame.js';
import { GettingStarted } from './getting-started.js';

function ProjectList({ projects }: ProjectsAnswer): VNode {
  return (
    <Panel title="Projects">
      <Rows items={projects} first={[50, 'projects']} empty="No project yet.">
        {({ name, paths, agent_count, last_event_at }) => (
          <li key={name}>
            <div class="line">
              <Link class="name grow" to={{ project: name }}>
                {name}
              </Link>
              {last_event_at && <Ago time={last_event_at} />}
            </div>
            <div class="line">
              <p class="detail grow">
                <Paths of={paths.filter((path) => path !== name)} />
              </p>
              <span class="aside">{counted(agent_count, 'agent')}</span>
            </div>
          </li>
        )}
      </Rows>
    </Panel>
  );
}

export function ProjectsPage(): VNode {
  const result = useQuery({ ...projectsQuery, everyMs: 3000 });
  const projects = result.data?.projects;
  const only = projects?.length === 1 && route.value.view !== 'projects' && projects[0]!.name;
  useEffect(() => {
    if (only) replaceRoute({ ...route.peek(), project: only });
  }, [only]);
  return (
    <Frame title="Projects">
      <div class="narrow stack">
        <Loaded result={only ? {} : result}>
          {(answer) => (
            <>
              <ProjectList {...answer} />
              <GettingStarted />
            </>
          )}
        </Loaded>
      </div>
    </Frame>
  );
}
