import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf, OperationName } from '../../api/contract.js';
import type { EndedAnswer, Landing, LineAnswer } from '../../landings/landings.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { callOnce, type Context } from '../service-client/call.js';
import { operationNamed } from '../service-client/known-operations.js';
import { patientCalls } from '../service-client/patient-call.js';
import type { Input } from '../service-client/routes.js';
import { isTransient } from '../system/failure.js';

const OUTAGE_MS = 60_000;
const RETRY_MS = 500;

type Step = Omit<InputOf<'step_landing'>, 'landing_id' | 'project_path'>;
type End = Omit<InputOf<'end_landing'>, 'landing_id' | 'project_path'>;

/** Keeps a landing's place alive, and follows its line. It sits out a restart of the service. */
export class PlaceInLine {
  /** Undefined until the service has answered. */
  view: LineAnswer | undefined;
  private fault: Error | undefined;
  private wake = (): void => {};
  private readonly leaving = new AbortController();
  private readonly own: { landing_id: number; agent_name?: string };

  constructor(
    private readonly context: Context,
    readonly landing: Landing,
  ) {
    this.own = { landing_id: landing.id, agent_name: landing.agent_name ?? undefined };
    this.follow().catch((error: Error) => this.fail(error));
  }

  /** From now on `next` throws this. */
  fail(error: Error): void {
    this.fault ??= error;
    this.wake();
  }

  /** The line, once it is no longer as it was seen. `or` ends the wait sooner. */
  async next(seen?: LineAnswer, or?: Promise<unknown>): Promise<LineAnswer> {
    if (!this.fault && this.view?.version === seen?.version)
      await Promise.race([
        new Promise<void>((resolve) => (this.wake = resolve)),
        ...(or ? [or] : []),
      ]);
    if (this.fault) throw this.fault;
    return this.view!;
  }

  async step(step: Step): Promise<void> {
    await this.call('step_landing', step);
  }

  async end(end: End): Promise<EndedAnswer> {
    try {
      return await (this.fault
        ? patientCalls(this.context)('end_landing', { ...end, ...this.own })
        : this.call<EndedAnswer>('end_landing', end));
    } finally {
      this.leaving.abort();
    }
  }

  private async follow(): Promise<void> {
    while (!this.leaving.signal.aborted) {
      const view = await this.call<LineAnswer>('watch_landing', { version: this.view?.version });
      if (view.version === this.view?.version) continue;
      this.view = view;
      this.wake();
    }
  }

  private async call<Answer>(name: OperationName, input: Input): Promise<Answer> {
    const { signal } = this.leaving;
    for (const began = performance.now(); ; await sleep(RETRY_MS, undefined, { signal })) {
      try {
        return await callOnce<Answer>(
          this.context,
          operationNamed(name),
          { ...input, ...this.own },
          { signal, timeoutMs: LIMITS.landerSeconds * 1000 },
        );
      } catch (error) {
        if (!isTransient(error) || this.fault || performance.now() - began > OUTAGE_MS) throw error;
      }
    }
  }
}
