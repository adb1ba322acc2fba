import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { All, Controller, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { decodeText, parseJson } from '../core/json-text.js';
import { OPERATIONS } from '../core/operation.js';
import type { Problem } from '../core/problem.js';
import { createToolServer, type CallOperation } from '../mcp/tool-server.js';
import { describeOperations } from './describe-operations.js';
import { Dispatcher, type Arrival } from './dispatcher.js';
import { Doorkeeper } from './http/doorkeeper.js';
import { readBody } from './http/request-reader.js';

/** The MCP front door. It is stateless: each request gets a server of its own. */
@Controller('mcp')
export class McpController {
  private readonly operations = describeOperations();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly doorkeeper: Doorkeeper,
  ) {}

  @All()
  async serve(@Req() request: Request, @Res() response: Response): Promise<void> {
    const principal = await this.doorkeeper.identify(request);
    const body = request.method === 'POST' ? await readBody(request) : undefined;
    const message = body && parseJson(decodeText(body), 'The body');
    const signal = this.doorkeeper.signalOf(request, response);
    const call = this.callerFor({ principal, bytes: body?.length ?? 0, signal: () => signal });
    await toNodeHandler(createMcpHandler(() => createToolServer(this.operations, call)))(
      request,
      response,
      message,
    );
  }

  private callerFor(arrival: Arrival): CallOperation {
    return ({ name }, input) => {
      const operation = OPERATIONS.find((candidate) => candidate.name === name)!;
      return this.dispatcher
        .observe(
          operation,
          () => this.dispatcher.dispatch(operation, input, arrival),
          () => Boolean(input.wait),
        )
        .then(
          (answer) => ({ ok: true, body: answer as object }),
          (problem: Problem) => ({ ok: false, body: problem.toJSON() }),
        );
    };
  }
}
