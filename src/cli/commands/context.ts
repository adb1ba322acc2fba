import type { Command } from 'commander';
import type { OperationSummary } from '../../core/operation-summary.js';
import { variable } from '../environment.js';
import { ignoreUnknownProject, wrongUsage } from '../failure.js';
import { findEndpoint } from '../service/endpoint.js';
import { requires, takes } from '../service/known-operations.js';
import { patientCalls, type Context } from '../service/patient-call.js';
import { surroundingSessions } from '../workspace/identity.js';
import { findProject } from '../workspace/project.js';

/** The flags that every client command takes, before or after its name. */
export interface SharedFlags {
  url?: string;
  project?: string;
  as?: string;
  json?: boolean;
}

export function addSharedFlags(program: Command): Command {
  return program
    .option('--as <agent>', 'the agent to act as; or AGENT_MAIL_AGENT')
    .option('--project <name>', 'a folder or a repository; or AGENT_MAIL_PROJECT; or this checkout')
    .option('--url <url>', "the service's address; or AGENT_MAIL_URL; or http://localhost:3847")
    .option('--json', "print the service's answer as JSON");
}

export const withExamples = (command: Command, ...examples: string[]): Command =>
  command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`);

export async function contextFor(
  operation: OperationSummary,
  flags: SharedFlags,
): Promise<Context> {
  const endpoint = findEndpoint(flags.url);
  const isNeeded = requires(operation, 'project_path');
  // Where a project is optional it narrows something, which only a flag should do.
  if (!isNeeded && !(flags.project && takes(operation, 'project_path'))) return { endpoint };
  const project = await findProject('.', flags.project);
  if (project) return { endpoint, project };
  throw wrongUsage(
    'This folder is not in a git checkout, so the project is not known.',
    'Give --project or AGENT_MAIL_PROJECT; `--project .` is this folder.',
  );
}

/** The agent that was named, or else the one whose coding tool runs this command. */
export async function actingAgent(
  context: Context,
  flags: SharedFlags,
): Promise<string | undefined> {
  const named = flags.as ?? variable('AGENT_MAIL_AGENT');
  if (named !== undefined || !context.project) return named;
  const names = new Set<string>();
  for (const session_id of surroundingSessions(context.project)) {
    const answer = await patientCalls(context)('list_agents', { session_id }).catch(
      ignoreUnknownProject,
    );
    for (const { agent_name } of answer?.agents ?? []) names.add(agent_name);
  }
  if (names.size <= 1) return [...names][0];
  throw wrongUsage(`This could be any of ${[...names].join(', ')}.`, 'Say which with --as.');
}

/** The session that a start should be bound to, when there is no doubt. */
export function currentSession({ project }: Context): string | undefined {
  const sessions = project ? surroundingSessions(project) : [];
  return sessions.length === 1 ? sessions[0] : undefined;
}
