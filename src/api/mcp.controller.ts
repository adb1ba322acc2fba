import { randomUUID } from 'node:crypto';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { All, Controller, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { decode } from '../common/decode.js';
import { jsonBytes } from '../common/text.js';
import { flag } from '../core/field-kinds.js';
import { Optional, parseInput } from '../core/input.js';
import { parseJson, requireText } from '../core/json-text.js';
import type { OperationSummary } from '../core/operation-summary.js';
import { createToolServer, type CallOperation } from '../mcp/tool-server.js';
import { Problem } from '../protocol/problem.js';
import { Catalogue } from '../store/catalogue.js';
import { Database } from '../store/database.js';
import { describeOperations } from './describe-operations.js';
import { Dispatcher, type IncomingCall } from './dispatcher.js';
import { HttpAccess } from './http/http-access.js';
import { RequestBodies } from './http/request-bodies.js';
import { parseQuery } from './http/request-reader.js';
import { holdUntilSent, sendJson } from './http/responses.js';
import { McpCalls } from './mcp-calls.js';

class McpOptions {
  @Optional(flag, 'Offer short tools, whose answers are short text.')
  brief?: boolean;
}

interface RpcMessage {
  method?: unknown;
  params?: { requestId?: unknown };
}

function sendParseError(response: Response, problem: Problem): void {
  const error = { code: ProtocolErrorCode.ParseError, message: problem.message, data: problem };
  sendJson(response, { jsonrpc: '2.0', id: null, error }, 400);
}

/** MCP over HTTP. It is stateless: each request gets a server of its own. */
@Controller('mcp')
export class McpController {
  private readonly operations: OperationSummary[];
  private readonly calls = new McpCalls();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly dispatcher: Dispatcher,
    private readonly access: HttpAccess,
    private readonly bodies: RequestBodies,
    private readonly database: Database,
  ) {
    this.operations = describeOperations(catalogue);
  }

  @All()
  async serve(@Req() request: Request, @Res() response: Response): Promise<void> {
    const principal = await this.access.identify(request);
    const options = parseInput(McpOptions, { brief: parseQuery(request.url).brief });
    const body = request.method === 'POST' ? await this.bodies.read(request, response) : undefined;
    let message: unknown;
    try {
      message = body && parseJson(requireText(decode(body)), 'The body');
    } catch (error) {
      if (error instanceof Problem) return sendParseError(response, error);
      throw error;
    }

    // Clients number their requests alike, so each gets an id to tell its cancellations by.
    const caller = `${request.headers.authorization} ${request.header('mcp-session-id')}`;
    for (const each of [message].flat() as (RpcMessage | null | undefined)[]) {
      if (each?.method === 'initialize') response.setHeader('mcp-session-id', randomUUID());
      if (each?.method === 'notifications/cancelled')
        this.calls.cancel(caller, each.params?.requestId);
    }

    // The library looks for both names, and knows no wildcard.
    if ((request.headers.accept ?? '*/*') === '*/*')
      request.headers.accept = 'application/json, text/event-stream';

    const signal = this.access.signalOf(request, response);
    const call = this.callerFor(response, (requestId) => {
      const cancellable = this.calls.add(caller, requestId, signal);
      return { principal, bytes: body?.length ?? 0, signal: () => cancellable };
    });
    await toNodeHandler(createMcpHandler(() => createToolServer(this.operations, call, options)))(
      request,
      response,
      message,
    );
  }

  private callerFor(
    response: Response,
    incomingOf: (requestId: unknown) => IncomingCall,
  ): CallOperation {
    return ({ name }, input, { id }) => {
      const operation = this.catalogue.operations.find((candidate) => candidate.name === name)!;
      return this.dispatcher
        .observe(
          operation,
          () => this.dispatcher.dispatch(operation, input, incomingOf(id)),
          () => Boolean(input.wait),
        )
        .then(
          (answer) => {
            // A full result has the answer twice: as text, and as data.
            holdUntilSent(response, 2 * jsonBytes(answer), this.database.large);
            return { answer: answer as object };
          },
          (problem: Problem) => ({ problem: problem.toJSON() }),
        );
    };
  }
}
