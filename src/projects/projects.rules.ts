import { withoutWslShare } from '../common/folder-spellings.js';
import { quote } from '../common/text.js';
import type { Warning } from '../core/shapes.js';
import { fieldProblem, Problem } from '../protocol/problem.js';
import { isFolder, isRemote } from '../protocol/project-name.js';
import type { ProjectTitle, ReachedProject } from './projects.entities.js';
import type { ProjectEvent } from './projects.events.js';

/** The project that a name means, among those it reaches. A project's own name always means it. */
export function chooseProject(name: string, reached: ProjectTitle[]): ProjectTitle | undefined {
  if (reached.length <= 1) return reached[0];
  const titled = reached.find((project) => project.name === name);
  if (titled) return titled;
  const projects = reached.map((project) => project.name).sort();
  throw new Problem(
    'project_mismatch',
    `${quote(name)} is a checkout of more than one repository: ${projects.join(' and ')}.`,
    {
      hint: 'Use the name of your repository as project_path.',
      projects,
    },
  );
}

export interface NamesGiven {
  path: string;
  repo?: string;
  /** The projects that `path` and `repo` reach now. */
  reachedByPath: ProjectTitle[];
  reachedByRepo: ReachedProject[];
}

export interface Admission {
  /** Absent when the project must be created. */
  projectId?: number;
  name: string;
  events: ProjectEvent[];
  warnings: Warning[];
}

const created = (name: string, is_repo: boolean): ProjectEvent => ({
  type: 'project.created',
  agent_name: null,
  data: { name, is_repo },
});

const pathAdded = (path: string): ProjectEvent => ({
  type: 'project.path_added',
  agent_name: null,
  data: { path: withoutWslShare(path) },
});

/** The project that has this repository's name, or had it before a rename. */
const projectOfRepo = (repo: string, reached: ReachedProject[]): ProjectTitle | undefined =>
  reached.find(({ name }) => name === repo) ?? reached.find(({ is_repo }) => is_repo);

function ambiguity(path: string, name: string, other: ProjectTitle, isNew: boolean): Warning {
  const ifRenamed = ` If the repository ${quote(other.name)} was only renamed, its agents are now in two projects: delete this new one, and rename that.`;
  const detail = `${quote(path)} also names another project. Use project.name, ${quote(name)}, as project_path from now on.`;
  return { code: 'path_ambiguous', detail: isNew ? detail + ifRenamed : detail };
}

/** Which project a starting session joins, and how that changes the project's names. */
export function admit({ path, repo, reachedByPath, reachedByRepo }: NamesGiven): Admission {
  if (repo === undefined) {
    const known = chooseProject(path, reachedByPath);
    const name = known?.name ?? withoutWslShare(path);
    const events = known ? [] : [created(name, isRemote(name))];
    return { projectId: known?.project_id, name, events, warnings: [] };
  }
  const known = projectOfRepo(repo, reachedByRepo);
  const name = known?.name ?? repo;
  const joined = known ?? reachedByPath.find(({ has_repo }) => !has_repo);
  const others = reachedByPath.filter(({ project_id }) => project_id !== joined?.project_id);

  const events: ProjectEvent[] = [];
  if (!joined) events.push(created(repo, true));
  else if (!joined.has_repo && name === repo)
    events.push({ type: 'project.repo_tied', agent_name: null, data: { repo } });
  if (path !== repo && others.length === reachedByPath.length) events.push(pathAdded(path));

  const warnings = others.slice(0, 1).map((other) => ambiguity(path, name, other, !joined));
  return { projectId: joined?.project_id, name, events, warnings };
}

/** As `admit`, for a token bound to `own`: it can at most add a checkout that nobody else has. */
export function admitToOwnProject(
  { path, repo, reachedByPath, reachedByRepo }: NamesGiven,
  own: ProjectTitle,
): Admission {
  const hint = `Use ${quote(own.name)} as project_path, or as repo for a new checkout.`;
  const isOwnRepo = (name: string): boolean =>
    name === own.name || projectOfRepo(name, reachedByRepo)?.project_id === own.project_id;
  if (repo !== undefined && !isOwnRepo(repo)) {
    throw fieldProblem(
      'forbidden',
      'repo',
      'This token is bound to a project, and cannot create one or tie its own to a repository.',
      hint,
    );
  }
  const isOwnPath = reachedByPath.some(({ project_id }) => project_id === own.project_id);
  const isNewCheckout =
    repo !== undefined && own.has_repo && isFolder(path) && reachedByPath.length === 0;
  if (!isOwnPath && !isNewCheckout) {
    throw fieldProblem(
      'forbidden',
      'project_path',
      `This token is bound to a project that ${quote(path)} cannot name.`,
      hint,
    );
  }
  return {
    projectId: own.project_id,
    name: own.name,
    events: isOwnPath ? [] : [pathAdded(path)],
    warnings: [],
  };
}
