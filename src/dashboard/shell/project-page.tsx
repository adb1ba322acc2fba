import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { connection, followProject } from '../data/event-stream.js';
import { projectsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { SearchView } from '../mail/search-view.js';
import { PagedThreads } from '../mail/thread-lists.js';
import { ThreadView } from '../mail/thread-view.js';
import { UnansweredView } from '../mail/unanswered-view.js';
import { AgentView } from '../overview/agent-view.js';
import { Overview } from '../overview/overview.js';
import { Link } from '../parts/link.js';
import { Notice } from '../parts/notice.js';
import { FailureNote } from '../parts/panel.js';
import { route, type Route } from '../route.js';
import { Composer } from '../stepping-in/composer.js';
import { ForceReleaseDialog } from '../stepping-in/force-release.js';
import { TimelineView } from '../timeline/timeline-view.js';
import { Frame } from './frame.js';
import { GettingStarted } from './getting-started.js';
import { ProjectBar } from './project-bar.js';

/** Refusals that are about the project in the address, not about the connection. */
const NO_SUCH_PROJECT = ['unknown_project', 'project_mismatch', 'invalid_request', 'forbidden'];

const narrow = (content: VNode): VNode => <div class="narrow">{content}</div>;

function viewOf({ thread, search, agent, view }: Route): [title: string, content: VNode] {
  if (thread) return [`Thread ${thread}`, <ThreadView key={thread} id={thread} />];
  if (search) return [`Search ${search}`, narrow(<SearchView query={search} />)];
  if (agent) return [`Agent ${agent}`, <AgentView key={agent} name={agent} />];
  if (view === 'threads') return ['Threads', narrow(<PagedThreads />)];
  if (view === 'unanswered') return ['Unanswered', narrow(<UnansweredView />)];
  if (view === 'timeline') return ['Timeline', <TimelineView />];
  return ['Overview', <Overview />];
}

export function ProjectPage({ project }: { project: string }): VNode {
  useEffect(() => followProject(project), []);
  const projects = useQuery(projectsQuery).data?.projects ?? [];
  const known =
    projects.find(({ name }) => name === project) ??
    projects.find(({ paths }) => paths.includes(project));
  const name = known?.name ?? project;
  const [title, content] = viewOf(route.value);
  const failure = typeof connection.value === 'string' ? undefined : connection.value;

  if (failure && NO_SUCH_PROJECT.includes(failure.code)) {
    return (
      <Frame title="No such project">
        <div class="narrow stack">
          <FailureNote failure={failure} />
          <Link to={{ project: undefined, view: 'projects' }}>← All projects</Link>
          <GettingStarted />
        </div>
      </Frame>
    );
  }
  const banner = failure && (
    <p class="banner" role="alert">
      The connection is lost, so this may be out of date. Reconnecting…
    </p>
  );
  return (
    <Frame
      title={`${title} · ${name}`}
      bar={<ProjectBar name={name} viewTitle={title} />}
      banner={banner}
    >
      {content}
      <Composer />
      <ForceReleaseDialog />
      <Notice />
    </Frame>
  );
}
