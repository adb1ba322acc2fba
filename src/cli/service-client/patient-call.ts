import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../api/contract.js';
import { isTransient, NotStarted, Refusal } from '../system/failure.js';
import { callOnce, type Context } from './call.js';
import { type KnownOperation, operationNamed, takes } from './known-operations.js';
import type { Input } from './routes.js';

const RETRY_PAUSES_MS = [100, 400, 1000];
const LONGEST_PAUSE_MS = 10_000;
const PATIENCE_SECONDS = 30;

/** Only for a call that does no harm if it is made twice. */
export async function withRetries<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (signal?.aborted || !isTransient(error) || error instanceof NotStarted) throw error;
      const asked = error instanceof Refusal ? (error.problem.retry_after_seconds ?? 0) : 0;
      await sleep(Math.min(Math.max(pause, asked * 1000), LONGEST_PAUSE_MS));
    }
  }
  return attempt();
}

/** Calls an operation, and repeats it after a passing fault where a repeat can do no harm. */
export function callOperation<Answer>(
  context: Context,
  operation: KnownOperation,
  given: Input,
  signal?: AbortSignal,
): Promise<Answer> {
  const { access } = operation;
  const isKeyed = access === 'write' && takes(operation, 'idempotency_key');
  const input: Input = isKeyed
    ? { ...given, idempotency_key: given.idempotency_key ?? randomUUID() }
    : given;
  const waitSeconds = Math.max(0, Number(given.wait) || 0);
  const timeoutMs = access === 'admin' ? undefined : (waitSeconds + PATIENCE_SECONDS) * 1000;
  const attempt = (): Promise<Answer> => callOnce(context, operation, input, { timeoutMs, signal });
  return isKeyed || access === 'read' ? withRetries(attempt, signal) : attempt();
}

/** Calls for commands, which wait out a slow or restarting service. */
export const patientCalls =
  (context: Context): Caller =>
  (name, input) =>
    callOperation(context, operationNamed(name), input);
