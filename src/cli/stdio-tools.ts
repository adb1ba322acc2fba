import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { OperationSummary } from '../core/operation-summary.js';
import { Problem, type ProblemBody } from '../core/problem.js';
import { createToolServer, type CallOperation } from '../mcp/tool-server.js';
import { currentSession, type SharedFlags } from './commands/context.js';
import { variable } from './environment.js';
import { Failure, isUnreachable, Refusal } from './failure.js';
import { stdout } from './output/text.js';
import { findEndpoint } from './service/endpoint.js';
import {
  fieldsOf,
  OPERATIONS,
  type Input,
  type KnownOperation,
} from './service/known-operations.js';
import { callOperation } from './service/patient-call.js';
import { withProjectPaths } from './workspace/paths.js';
import { findProject, type Project } from './workspace/project.js';

/** The tool without the fields that are filled in here; those that only default become optional. */
function asOffered(
  operation: OperationSummary,
  project: Project | undefined,
  agent: string | undefined,
): OperationSummary {
  const { input, actor } = operation;
  const others = fieldsOf(operation).filter(
    ([field]) => field !== 'project_path' && field !== 'repo',
  );
  const isFilled = (field: string): unknown =>
    (project && field === 'project_path') || (agent && field === actor);
  return {
    ...operation,
    input: {
      ...input,
      properties: project ? Object.fromEntries(others) : input.properties,
      required: input.required.filter((field) => !isFilled(field)),
    },
  };
}

function problemOf(error: unknown): ProblemBody {
  if (error instanceof Refusal) return error.problem;
  if (!(error instanceof Failure)) throw error;
  const code = isUnreachable(error) ? 'unavailable' : 'invalid_request';
  return new Problem(code, error.message, { hint: error.hint }).toJSON();
}

/** Serves the MCP tools on stdin and stdout, and passes each call on to the service. */
export async function serveTools(flags: SharedFlags): Promise<void> {
  const ownProject = await findProject('.', flags.project);
  const agent = flags.as ?? variable('AGENT_MAIL_AGENT');

  async function forward(
    operation: KnownOperation,
    { project_path, ...given }: Input,
    signal: AbortSignal,
  ): Promise<object> {
    // Models give a project even when no schema asks for one.
    const named =
      typeof project_path === 'string' && project_path !== '' ? project_path : undefined;
    const project = named ? await findProject('.', named) : ownProject;
    // Read at each call, so that a login takes effect in a running session.
    const context = { endpoint: findEndpoint(flags.url), project };
    const input: Input = project?.root
      ? await withProjectPaths(project, project.root, given)
      : given;
    if (operation.actor) input[operation.actor] ??= agent;
    if (operation.name === 'start_session' && !input.agent_name)
      input.session_id ??= currentSession(context);
    return callOperation(context, operation, input, signal);
  }

  const call: CallOperation = (operation, input, { signal }) =>
    forward(operation as KnownOperation, input, signal).then(
      (answer) => ({ answer }),
      (error: unknown) => ({ problem: problemOf(error) }),
    );
  const offered = OPERATIONS.map((operation) => asOffered(operation, ownProject, agent));
  // Leaves quietly when the client has gone.
  stdout();
  serveStdio(() => createToolServer(offered, call));
}
