import { Problem } from '../protocol/problem.js';

/** The MCP calls under way on this instance. A cancellation comes in a request of its own. */
export class McpCalls {
  private readonly names = new Map<AbortController, string>();

  /** The signal of a call. It aborts when the call is cancelled, or `request` aborts. */
  add(caller: string, requestId: unknown, request: AbortSignal): AbortSignal {
    if (request.aborted) return request;
    const call = new AbortController();
    this.names.set(call, JSON.stringify([caller, requestId]));
    request.addEventListener('abort', () => {
      this.names.delete(call);
      call.abort(request.reason);
    });
    return call.signal;
  }

  cancel(caller: string, requestId: unknown): void {
    const cancelled = JSON.stringify([caller, requestId]);
    for (const [call, name] of this.names)
      if (name === cancelled) call.abort(new Problem('invalid_request', 'The call was cancelled.'));
  }
}
