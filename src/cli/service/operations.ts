import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OperationSummary } from '../../core/operation-summary.js';
import { PACKAGE_ROOT } from '../../core/version.js';
import { isRefusal, isUnreachable, Refusal } from '../failure.js';
import { inProject, type Project } from '../workspace/project.js';
import type { Endpoint } from './endpoint.js';
import { send, type Input } from './http.js';

const RETRY_PAUSES_MS = [100, 400, 1000];
const LONGEST_PAUSE_MS = 10_000;
const PATIENCE_SECONDS = 30;

export const OPERATIONS = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'dist/operations.json'), 'utf8'),
) as OperationSummary[];

export function operationNamed(name: string): OperationSummary {
  const operation = OPERATIONS.find((candidate) => candidate.name === name);
  if (!operation) throw new Error(`The build has no operation named ${name}.`);
  return operation;
}

async function withRetries<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (signal?.aborted || !(isUnreachable(error) || isRefusal(error, 'rate_limited')))
        throw error;
      const asked = error instanceof Refusal ? (error.problem.retry_after_seconds ?? 0) : 0;
      await sleep(Math.min(Math.max(pause, asked * 1000), LONGEST_PAUSE_MS));
    }
  }
  return attempt();
}

/** Calls an operation, and repeats it after a passing fault where a repeat can do no harm. */
export function callOperation<Answer>(
  { endpoint, project }: { endpoint: Endpoint; project?: Project },
  operation: OperationSummary,
  given: Input,
  signal?: AbortSignal,
): Promise<Answer> {
  const { access, input: schema } = operation;
  const isKeyed = access === 'write' && 'idempotency_key' in schema.properties;
  const input = isKeyed
    ? { ...given, idempotency_key: given.idempotency_key ?? randomUUID() }
    : given;
  const waitSeconds = Math.max(0, Number(given.wait) || 0);
  const timeoutMs = access === 'admin' ? undefined : (waitSeconds + PATIENCE_SECONDS) * 1000;
  const sendWith = (names: Input): Promise<Answer> =>
    send(endpoint, operation, { ...names, ...input }, { timeoutMs, signal });
  const attempt = (): Promise<Answer> =>
    project ? inProject(project, operation, sendWith) : sendWith({});
  return isKeyed || access === 'read' ? withRetries(attempt, signal) : attempt();
}
