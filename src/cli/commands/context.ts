import type { Command } from 'commander';
import type { OperationSummary } from '../../core/operation-summary.js';
import { PERSONS_PROGRAMS } from '../../protocol/activity.js';
import { mayJoin } from '../checkout/joining.js';
import { findProject, type Project, PROJECT_FILE } from '../checkout/project.js';
import type { Context } from '../service-client/call.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { requires, takes } from '../service-client/known-operations.js';
import { patientCalls } from '../service-client/patient-call.js';
import type { Actor } from '../session/actor.js';
import { namedAgent, namesOfActors, surroundingActors } from '../session/callers.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, isRefusal, wrongUsage } from '../system/failure.js';
import { warn } from '../system/terminal.js';

export function addSharedFlags(program: Command): Command {
  return program
    .option('--as <agent>', 'the agent to act as; or AGENT_MAIL_AGENT')
    .option('--project <name>', 'a folder or a repository; or AGENT_MAIL_PROJECT; or this checkout')
    .option('--url <url>', "the service's address; or AGENT_MAIL_URL; or http://localhost:3847")
    .option('--json', "print the service's answer as JSON");
}

export const withExamples = (command: Command, ...examples: string[]): Command =>
  command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`);

/**
 * With `init --user`, agents can run the command in any repository. So it refuses the projects that the user's
 * hooks would not join.
 */
async function requireNoStranger(project: Project): Promise<void> {
  const isNamedByFile = project.isWired && project.isRepo;
  if (!isNamedByFile || mayJoin(project)) return;
  const { Wiring } = await import('../setup/wiring.js');
  if (Wiring.ofUser().wiredClients().length === 0) return;
  throw new Failure(
    EXIT.refused,
    `The project that ${PROJECT_FILE} names is not a remote of this clone.`,
    'If you trust this repository, run `agent-mail init` in it. An agent leaves that to its user.',
  );
}

export async function contextFor(
  operation: OperationSummary,
  flags: SharedFlags,
): Promise<Context> {
  const endpoint = findEndpoint(flags.url);
  const isNeeded = requires(operation, 'project_path');
  // Where a project is optional it narrows something, which only a flag should do.
  if (!isNeeded && !(flags.project && takes(operation, 'project_path'))) return { endpoint };
  const project = findProject('.', flags.project);
  if (project) {
    await requireNoStranger(project);
    return { endpoint, project };
  }
  throw wrongUsage(
    'This folder is not in a git checkout, so the project is not known.',
    'Give --project or AGENT_MAIL_PROJECT; `--project .` is this folder.',
  );
}

/** On whose behalf a call is made. */
export interface Acting {
  name?: string;
  /** Set when there is no doubt which session or subagent makes it. */
  actor?: Actor;
}

/** The agent that was named, or else the one that these actors work as. */
export async function acting(
  context: Context,
  actors: Actor[],
  flags: SharedFlags,
): Promise<Acting> {
  const actor = actors.length === 1 ? actors[0] : undefined;
  const named = flags.as ?? namedAgent(actors);
  if (named !== undefined) return { name: named, actor };
  const names = await namesOfActors(patientCalls(context), actors);
  if (names.length <= 1) return { name: names[0], actor };
  throw wrongUsage(`This could be any of ${names.join(', ')}.`, 'Say which with --as.');
}

export const actorsAround = ({ project }: Context): Actor[] =>
  project ? surroundingActors(project) : [];

/** Whether a call failed only because its caller has never started. A name that looks like a slip for another does not count. */
function isNewcomers(error: unknown, { project }: Context): boolean {
  // Elsewhere a mistyped folder would become a project.
  if (isRefusal(error, 'unknown_project')) return project?.isWired === true;
  if (!isRefusal(error, 'unknown_agent')) return false;
  const { errors, next } = error.problem;
  return (
    ['agent_name', 'sender_name'].includes(errors?.[0]?.field ?? '') && !next?.suggestions?.length
  );
}

/** A person's first command with `--as` starts that name, and in a wired checkout the project too. */
export async function startingNewName<T>(
  context: Context,
  { as }: SharedFlags,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!as || !isNewcomers(error, context) || actorsAround(context).length > 0) throw error;
    await patientCalls(context)('start_session', {
      agent_name: as,
      program: PERSONS_PROGRAMS.command,
    });
    warn(`${as} is new here, and has now started.`);
    return work();
  }
}
