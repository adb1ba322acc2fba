import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { OperationSummary } from '../../core/operation-summary.js';
import type { Warning } from '../../core/shapes.js';
import { type CallOperation, createToolServer, type ToolRequest } from '../../mcp/tool-server.js';
import { Problem, type ProblemBody } from '../../protocol/problem.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { conventionsOf } from '../../wording/conventions.js';
import { NO_HOOKS } from '../../wording/hook-texts.js';
import { mayJoin } from '../checkout/joining.js';
import { PLACE_FIELDS, placeIn } from '../checkout/place.js';
import { findProject, type Project } from '../checkout/project.js';
import { textsAt } from '../clients/tool-input.js';
import { findEndpoint } from '../service-client/endpoint.js';
import {
  fieldsOf,
  type KnownOperation,
  operationNamed,
  OPERATIONS,
  requires,
} from '../service-client/known-operations.js';
import type { Input } from '../service-client/routes.js';
import type { Actor } from '../session/actor.js';
import { actorAmong, surroundingSessions } from '../session/callers.js';
import { hasStarted } from '../session/session.state.js';
import { teamOf } from '../session/team.js';
import { ONLY_WIRED, type SharedFlags, variable } from '../system/environment.js';
import { Failure, isUnreachable, Refusal, wrongUsage } from '../system/failure.js';
import { stdout } from '../system/terminal.js';
import { callFromCheckout } from '../tasks/call-from-checkout.js';
import { acting } from './context.js';
import { withProjectPaths } from './typed-paths.js';

const FILLED_IN = ['project_path', 'repo', 'files'];

/** The tool without the fields that are filled in here. The caller's name may be given, but need not be. */
function asOffered(operation: OperationSummary, project: Project | undefined): OperationSummary {
  const { name, input, actor } = operation;
  const filledIn = [...FILLED_IN, ...(name === 'start_session' ? PLACE_FIELDS : [])];
  const others = fieldsOf(operation).filter(([field]) => !filledIn.includes(field));
  return {
    ...operation,
    input: {
      ...input,
      properties: project ? Object.fromEntries(others) : input.properties,
      required: input.required.filter(
        (field) => field !== actor && !(project && field === 'project_path'),
      ),
    },
  };
}

function problemOf(error: unknown): ProblemBody {
  if (error instanceof Refusal) return error.problem;
  if (!(error instanceof Failure)) throw error;
  const code = isUnreachable(error) ? 'unavailable' : 'invalid_request';
  return new Problem(code, error.message, { hint: error.hint }).toJSON();
}

/** Codex says with each call whose it is, and its server's variables are no guide. */
function callersOf({ _meta = {} }: ToolRequest, project: Project | undefined): Actor[] {
  const told = actorAmong(textsAt(_meta, 'threadId', 'sessionId'));
  return told ? [told] : project ? surroundingSessions(project) : [];
}

/** Passes one client's calls on to the service. */
class Forwarder {
  /** The names started here, which is all that is known of a client without hooks. */
  private readonly started = new Set<string>();
  private hasWarned = false;

  constructor(
    private readonly ownProject: Project | undefined,
    private readonly flags: SharedFlags,
  ) {}

  async forward(
    operation: KnownOperation,
    { project_path, ...given }: Input,
    request: ToolRequest,
  ): Promise<object> {
    // Models give a project even when no schema asks for one.
    const named =
      typeof project_path === 'string' && project_path !== '' ? project_path : undefined;
    const project = named ? findProject('.', named) : this.ownProject;
    // Read at each call, so that a login takes effect in a running session.
    const context = { endpoint: findEndpoint(this.flags.url), project };
    const input: Input = project?.root
      ? withProjectPaths(operation, project, project.root, given)
      : given;
    const callers = callersOf(request, project);
    const isStart = operation.name === 'start_session';
    if (operation.actor && !input[operation.actor]) {
      const { name, actor } = await acting(context, callers, this.flags);
      input[operation.actor] = name ?? (this.started.size === 1 ? [...this.started][0] : undefined);
      if (!input[operation.actor] && requires(operationNamed(operation.name), operation.actor))
        throw wrongUsage(
          `${operation.actor} is required, as no hook has named this session.`,
          'start_session gives you a name.',
        );
      if (isStart && !name) input.session_id ??= actor?.id;
    }
    const place = isStart && project ? placeIn(project) : {};
    let answer: { warnings?: Warning[]; conventions?: string[] } = await callFromCheckout<{
      warnings?: Warning[];
    }>(
      context,
      operation,
      { ...place, ...input },
      { signal: request.signal, actor: callers.length === 1 ? callers[0] : undefined },
    );
    if (isStart) this.started.add((answer as StartAnswer).agent.agent_name);
    if (isStart && project?.root)
      answer = {
        ...answer,
        conventions: conventionsOf(teamOf(project, answer as StartAnswer, callers[0]?.session)),
      };
    const lacksHooks = project?.isWired && callers.length > 0 && !hasStarted(callers[0]!.session);
    if (!lacksHooks || this.hasWarned) return answer;
    this.hasWarned = true;
    const warning = { code: 'hooks_not_running', detail: NO_HOOKS };
    return { ...answer, warnings: [...(answer.warnings ?? []), warning] };
  }
}

/** Serves the MCP tools on stdin and stdout. */
export function serveTools(flags: SharedFlags & { brief?: boolean }): void {
  const project = findProject('.', flags.project);
  const forwarder = new Forwarder(project, flags);
  const call: CallOperation = (operation, input, request) =>
    forwarder.forward(operation as KnownOperation, input, request).then(
      (answer) => ({ answer }),
      (error: unknown) => ({ problem: problemOf(error) }),
    );
  const isIdle = variable(ONLY_WIRED) && !(project && mayJoin(project));
  const offered = (isIdle ? [] : OPERATIONS).map((operation) => asOffered(operation, project));
  // Leaves quietly when the client has gone.
  stdout();
  serveStdio(() => createToolServer(offered, call, flags));
}
