import { hintOf, HTTP_WORDING, type NextStep } from './next-step.js';

/** Every way a call can fail. Codes are public: add to them, never rename one. */
export const PROBLEMS = {
  invalid_request: { status: 400, title: 'Invalid request' },
  unauthorized: { status: 401, title: 'Token needed' },
  forbidden: { status: 403, title: 'Forbidden' },
  not_a_recipient: { status: 403, title: 'Not a recipient' },
  unknown_project: { status: 404, title: 'Unknown project' },
  unknown_agent: { status: 404, title: 'Unknown agent' },
  unknown_message: { status: 404, title: 'Unknown message' },
  unknown_thread: { status: 404, title: 'Unknown thread' },
  unknown_task: { status: 404, title: 'Unknown task' },
  unknown_landing: { status: 404, title: 'Unknown landing' },
  unknown_route: { status: 404, title: 'Unknown route' },
  request_timeout: { status: 408, title: 'Request timed out' },
  reservation_conflict: { status: 409, title: 'Reservation conflict' },
  deadlock: { status: 409, title: 'Deadlock' },
  not_holder: { status: 409, title: 'Not the holder' },
  task_unavailable: { status: 409, title: 'Task unavailable' },
  review_pending: { status: 409, title: 'Review pending' },
  agent_active: { status: 409, title: 'Agent is active' },
  project_mismatch: { status: 409, title: 'Project mismatch' },
  too_large: { status: 413, title: 'Too large' },
  idempotency_mismatch: { status: 422, title: 'Idempotency key reused' },
  rate_limited: { status: 429, title: 'Too many writes' },
  internal_error: { status: 500, title: 'Internal error' },
  unavailable: { status: 503, title: 'Unavailable' },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

export interface FieldError {
  field: string;
  detail: string;
}

export interface ProblemExtras {
  hint?: string;
  next?: NextStep;
  errors?: FieldError[];
  retry_after_seconds?: number;
  [member: string]: unknown;
}

/** An RFC 9457 problem document. */
export interface ProblemBody extends ProblemExtras {
  type: string;
  title: string;
  status: number;
  code: ProblemCode;
  detail: string;
}

/** A refusal. `detail` says what was wrong, and `hint` or `next` what to do about it. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extras: ProblemExtras = {},
  ) {
    super(detail);
  }

  get status(): number {
    return PROBLEMS[this.code].status;
  }

  toJSON(): ProblemBody {
    const { code, message: detail } = this;
    return {
      type: `urn:agent-mail:problem:${code}`,
      ...PROBLEMS[code],
      code,
      detail,
      ...(this.extras.next && { hint: hintOf(this.extras, HTTP_WORDING) }),
      ...this.extras,
    };
  }
}

export const adviceOf = (advice: string | NextStep): ProblemExtras =>
  typeof advice === 'string' ? { hint: advice } : { next: advice };

export function fieldProblem(
  code: ProblemCode,
  field: string,
  detail: string,
  advice: string | NextStep,
): Problem {
  return new Problem(code, detail, { ...adviceOf(advice), errors: [{ field, detail }] });
}

export function invalidField(field: string, detail: string, advice: string | NextStep): Problem {
  return fieldProblem('invalid_request', field, detail, advice);
}

export function unavailable(detail: string, remedy = 'Try again in a moment.'): Problem {
  return new Problem('unavailable', detail, {
    hint: `${remedy} Repeat a write with the same idempotency_key, so that it cannot happen twice.`,
    retry_after_seconds: 1,
  });
}

export function isUnavailable(error: unknown): error is Problem {
  return error instanceof Problem && error.code === 'unavailable';
}

/** The problem with which a call was aborted, if that was because its token was revoked. */
export const revocationOf = ({ reason }: AbortSignal): Problem | undefined =>
  reason instanceof Problem && reason.code === 'unauthorized' ? reason : undefined;

/** The project was deleted after the call had found it. */
export class ProjectDeleted extends Problem {
  constructor() {
    super('unknown_project', 'The project has been deleted.', {
      next: { action: 'start_project' },
    });
  }
}

/** A reason not to start, in one line that tells the operator what to do. */
export class StartupError extends Error {}

/** The `detail` of a 503 that ends by itself, and that `agent-mail up` waits out. */
export const REBUILDING = 'Stored data is being rebuilt after an upgrade.';
