import { hintOf } from '../../protocol/next-step.js';
import type { ProblemBody, ProblemCode } from '../../protocol/problem.js';
import { COMMAND_WORDING } from '../../wording/hints.js';

/** `wake` is no code that a failure would give, as it starts a turn. */
export const EXIT = { refused: 1, usage: 2, unreachable: 3, wake: 75 } as const;

/** Ends a command with a message in place of a stack trace. */
export class Failure extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** The service answered with a problem. */
export class Refusal extends Failure {
  constructor(readonly problem: ProblemBody) {
    const exitCode = problem.code === 'unavailable' ? EXIT.unreachable : EXIT.refused;
    super(exitCode, problem.detail, hintOf(problem, COMMAND_WORDING));
  }
}

/** The background service could not be started, which has been waited for already. */
export class NotStarted extends Failure {
  constructor(
    url: string,
    readonly why: string,
    log: string,
  ) {
    super(EXIT.unreachable, `The service at ${url} is not running. ${why}`, `Its log is ${log}.`);
  }
}

export const wrongUsage = (message: string, hint?: string): Failure =>
  new Failure(EXIT.usage, message, hint);

export const isRefusal = (error: unknown, ...codes: ProblemCode[]): error is Refusal =>
  error instanceof Refusal && codes.includes(error.problem.code);

export const isUnreachable = (error: unknown): error is Failure =>
  error instanceof Failure && error.exitCode === EXIT.unreachable;

/** Whether the same call may work in a moment. */
export const isTransient = (error: unknown): boolean =>
  isUnreachable(error) || isRefusal(error, 'rate_limited');

/** Whether the service has heard the call and said no, so that nothing has lapsed. */
export const wasRefused = (error: unknown): boolean =>
  error instanceof Refusal && !isUnreachable(error);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** For `.catch`: a project that nobody has started has no agents and no reservations. */
export function ignoreUnknownProject(error: unknown): undefined {
  if (!isRefusal(error, 'unknown_project')) throw error;
}

/** For `.catch`, once a held file has been found: a question that gets no answer must not let the change through. */
export function ignoreUnreachable(error: unknown): undefined {
  if (!isUnreachable(error)) throw error;
}
