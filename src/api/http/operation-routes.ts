import { Injectable } from '@nestjs/common';
import type { Express, Request, Response } from 'express';
import { OPERATIONS, type OperationDefinition, type Principal } from '../../core/operation.js';
import type { Problem } from '../../core/problem.js';
import { Dispatcher } from '../dispatcher.js';
import { HttpAccess } from './http-access.js';
import { RequestBodies } from './request-bodies.js';
import { gatherFields, parseBody, type Fields } from './request-reader.js';
import { sendJson, sendProblem, sendStream } from './responses.js';

const ANYONE: Principal = { admin: false, readOnly: true };

/** The HTTP front door: one route for each operation. */
@Injectable()
export class OperationRoutes {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly access: HttpAccess,
    private readonly bodies: RequestBodies,
  ) {}

  addTo(app: Express): void {
    for (const operation of OPERATIONS) {
      // A parameter is a wildcard because a thread's id may hold slashes.
      const route = app.route(operation.path.replace('/:', '/*'));
      route[operation.method === 'GET' ? 'get' : 'post'](
        (request, response) => void this.handle(operation, request, response),
      );
    }
  }

  private async handle(
    operation: OperationDefinition,
    request: Request,
    response: Response,
  ): Promise<void> {
    let fields: Fields = {};
    let made: AbortSignal | undefined;
    const signal = (): AbortSignal => (made ??= this.access.signalOf(request, response));
    const answer = async (): Promise<void> => {
      const principal =
        operation.access === 'public' ? ANYONE : await this.access.identify(request);
      const body =
        operation.method === 'POST' && !operation.upload
          ? await this.bodies.read(request, response)
          : undefined;
      fields = gatherFields(request, operation, body ? parseBody(body) : {});
      const result = await this.dispatcher.dispatch(operation, fields, {
        principal,
        signal,
        bytes: body?.length ?? 0,
        upload: operation.upload ? this.bodies.stream(request) : undefined,
      });
      if (operation.streams)
        await sendStream(response, operation.streams, result as AsyncIterable<string>);
      else sendJson(response, result);
    };
    await this.dispatcher
      .observe(operation, answer, () => Boolean(fields.wait ?? operation.streams))
      .catch((problem: Problem) => sendProblem(response, problem));
  }
}
