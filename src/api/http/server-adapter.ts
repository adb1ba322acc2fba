import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import { ExpressAdapter } from '@nestjs/platform-express';
import type { Express } from 'express';
import { handleUnparsableRequests } from './unparsable-requests.js';

/** Room for the longest query, in a script whose every character takes twelve bytes escaped. */
const HEADER_BYTES = 64 * 1024;
/** Longer than that of clients and proxies, so that they close an idle connection first. */
const KEEP_ALIVE_MS = 75_000;
const LONGEST_DRAIN_MS = 10_000;

export class ServerAdapter extends ExpressAdapter {
  override initHttpServer(): void {
    const app = this.getInstance<Express>().disable('x-powered-by').set('query parser', false);

    // Express changes the prototype of each request and response, which slows V8 down badly.
    // Made with the right one from the start, they need no change.
    class AppRequest extends IncomingMessage {}
    class AppResponse extends ServerResponse {}
    app.request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Express['request'];
    app.response = Object.setPrototypeOf(
      AppResponse.prototype,
      app.response,
    ) as Express['response'];

    // An import may take any time to upload, so bodies are timed by RequestBodies instead.
    const limits = {
      maxHeaderSize: HEADER_BYTES,
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: 0,
      headersTimeout: 90_000,
    };
    this.httpServer = createServer(
      {
        ...limits,
        IncomingMessage: AppRequest,
        ServerResponse: AppResponse as typeof ServerResponse,
      },
      app,
    );
    // A client may close its sending side and wait for the answer, as `nc` does.
    Object.assign(this.httpServer, { httpAllowHalfOpen: true });
    handleUnparsableRequests(this.httpServer);
  }

  /** Takes no more connections, and resolves when the calls in flight are answered. */
  async drain(): Promise<void> {
    const server = this.httpServer as Server;
    server.prependListener('request', (_request, response) =>
      response.setHeader('connection', 'close'),
    );
    const closingIdle = setInterval(() => server.closeIdleConnections(), 50);
    const givingUp = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN_MS);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(closingIdle);
    clearTimeout(givingUp);
  }
}
