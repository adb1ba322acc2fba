import type { Conflict } from '../files/files.answers.js';
import type { SharedFlags } from './commands/context.js';
import { variable } from './environment.js';
import { EXIT, messageOf, wrongUsage } from './failure.js';
import { conflictLines } from './output/conflicts.js';
import { warn } from './output/text.js';
import { findEndpoint } from './service/endpoint.js';
import { quickCalls } from './service/quick-call.js';
import { git } from './workspace/git.js';
import { surroundingSessions } from './workspace/identity.js';
import { othersReservations } from './workspace/others-reservations.js';
import { findProject, type Project } from './workspace/project.js';
import { sessionsIn } from './workspace/session-notes.js';

const CONFLICTS_SHOWN = 20;

function stagedAgainst(...commit: string[]): string[] | undefined {
  const how = ['--cached', '--name-only', '--no-renames', '--no-relative', '-z'];
  return git('.', 'diff', ...how, ...commit, '--')
    ?.split('\0')
    .filter(Boolean);
}

/** Both ends of a rename count. What a merge takes unchanged from the other side does not. */
function stagedPaths(): string[] {
  const staged = stagedAgainst();
  if (!staged) throw wrongUsage('git could not list the staged files.');
  const differing = new Set(stagedAgainst('MERGE_HEAD') ?? staged);
  return staged.filter((path) => differing.has(path));
}

/** Whoever commits in a checkout where one agent works alone is committing that agent's work. */
function committingSessions(project: Project): string[] {
  const surrounding = surroundingSessions(project);
  if (surrounding.length > 0 || variable('AGENT_MAIL_AGENT')) return surrounding;
  const here = sessionsIn(project.root);
  return here.length === 1 ? [here[0]!.id] : [];
}

async function findConflicts(flags: SharedFlags): Promise<Conflict[]> {
  const project = await findProject('.', flags.project);
  if (!project) throw wrongUsage('This folder is not in a git checkout.');
  const call = quickCalls(findEndpoint(flags.url), project);
  // The prefix keeps a name such as !notes.txt from being read as anything but a file's.
  const paths = stagedPaths().map((path) => `./${path}`);
  return othersReservations(call, paths, committingSessions(project));
}

/** Stops a commit of files that another agent holds. Any fault of its own lets the commit through. */
export async function guard(flags: SharedFlags): Promise<void> {
  if (flags.as) process.env.AGENT_MAIL_AGENT = flags.as;
  const conflicts = await findConflicts(flags).catch((error: unknown) => {
    warn(`${messageOf(error)} The commit was not checked against reservations.`);
    return [];
  });
  if (conflicts.length === 0) return;
  const lines = [
    'The commit was stopped: another agent holds files in it.',
    ...conflictLines(conflicts, CONFLICTS_SHOWN),
    'Unstage them (git restore --staged <path>), ask the holder for a handoff, or wait (agent-mail reserve --wait <path>).',
    'If you are the holder, or commit on its behalf, set AGENT_MAIL_AGENT to its name.',
  ];
  warn(lines.join('\n'));
  process.exitCode = EXIT.refused;
}
