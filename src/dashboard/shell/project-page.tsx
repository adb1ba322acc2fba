import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { UnansweredAnswer } from '../../threads/threads.answers.js';
import { ChangesView } from '../changes/changes-view.js';
import { connection, followProject } from '../data/event-stream.js';
import { ProjectFacts, useProjectFacts } from '../data/project-facts.js';
import { projectsQuery, queryOf } from '../data/queries.js';
import { useQuery, type Result } from '../data/use-query.js';
import { useOwnMail } from '../mail/own-mail.js';
import { SearchView } from '../mail/search-view.js';
import { PagedThreads } from '../mail/thread-lists.js';
import { ThreadView } from '../mail/thread-view.js';
import { PagedUnanswered } from '../mail/unanswered.js';
import { AgentView } from '../overview/agent-view.js';
import { Overview } from '../overview/overview.js';
import { OpenDialog } from '../parts/dialog.js';
import { Link } from '../parts/link.js';
import { FailureNote } from '../parts/panel.js';
import { route, type Route } from '../place/route.js';
import { usePerson } from '../stepping-in/person.js';
import { TasksView } from '../tasks/tasks-view.js';
import { TimelineView } from '../timeline/timeline-view.js';
import { Frame } from './frame.js';
import { GettingStarted } from './getting-started.js';
import { ProjectBar } from './project-bar.js';

/** Refusals that are about the project in the address, not about the connection. */
const NO_SUCH_PROJECT = ['unknown_project', 'project_mismatch', 'invalid_request', 'forbidden'];

const narrow = (content: VNode): VNode => <div class="narrow">{content}</div>;

function viewOf(
  { thread, search, agent, view }: Route,
  ownMail: Result<UnansweredAnswer>,
): [title: string, content: VNode] {
  if (thread) return [`Thread ${thread}`, <ThreadView key={thread} id={thread} />];
  if (search) return [`Search ${search}`, narrow(<SearchView query={search} />)];
  if (agent) return [`Agent ${agent}`, <AgentView key={agent} name={agent} />];
  if (view === 'changes') return ['Changes', <ChangesView />];
  if (view === 'tasks') return ['Tasks', <TasksView />];
  if (view === 'threads') return ['Threads', narrow(<PagedThreads />)];
  if (view === 'unanswered') return ['Unanswered', narrow(<PagedUnanswered />)];
  if (view === 'timeline') return ['Timeline', <TimelineView />];
  return ['Overview', <Overview ownMail={ownMail} />];
}

/** Says why what is shown may be stale, or why nothing can be written. */
function Banner(): VNode | null {
  const { failure } = useQuery({
    ...queryOf('get_health', {}),
    isOutsideProjects: true,
    everyMs: 15_000,
  });
  const words =
    typeof connection.value !== 'string'
      ? 'The connection is lost, so this may be out of date. Reconnecting…'
      : failure?.code === 'unavailable' && failure.message;
  return words ? (
    <p class="banner" role="alert">
      {words}
    </p>
  ) : null;
}

function Page({ project }: { project: string }): VNode {
  const ownMail = useOwnMail(usePerson().name);
  const projects = useQuery(projectsQuery).data?.projects ?? [];
  const known =
    projects.find(({ name }) => name === project) ??
    projects.find(({ paths }) => paths.includes(project));
  const name = known?.name ?? project;
  const [title, content] = viewOf(route.value, ownMail);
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
  return (
    <Frame
      title={`${title} · ${name}`}
      count={ownMail.data?.total}
      bar={<ProjectBar name={name} viewTitle={title} />}
      banner={<Banner />}
    >
      {content}
      <OpenDialog />
    </Frame>
  );
}

export function ProjectPage({ project }: { project: string }): VNode {
  useEffect(() => followProject(project), []);
  return (
    <ProjectFacts.Provider value={useProjectFacts()}>
      <Page project={project} />
    </ProjectFacts.Provider>
  );
}
