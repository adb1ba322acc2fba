import { Injectable } from '@nestjs/common';
import type { Express, Request, Response } from 'express';
import type { OperationDefinition, Principal } from '../../core/operation.js';
import { PROGRAM_HEADER } from '../../core/program-header.js';
import type { Problem } from '../../protocol/problem.js';
import { Catalogue } from '../../store/catalogue.js';
import { Database } from '../../store/database.js';
import { Dispatcher } from '../dispatcher.js';
import { HttpAccess } from './http-access.js';
import { RequestBodies } from './request-bodies.js';
import { gatherFields, headerOf, parseBody, type Fields } from './request-reader.js';
import { holdUntilSent, sendJson, sendProblem, sendStream } from './responses.js';

const ANYONE: Principal = { admin: false, readOnly: true };

const fixedSegments = ({ path }: OperationDefinition): number =>
  path.split('/').filter((segment) => !segment.startsWith(':')).length;

/** Serves each operation on a route of its own. */
@Injectable()
export class OperationRoutes {
  constructor(
    private readonly catalogue: Catalogue,
    private readonly dispatcher: Dispatcher,
    private readonly access: HttpAccess,
    private readonly bodies: RequestBodies,
    private readonly database: Database,
  ) {}

  addTo(app: Express): void {
    // A parameter is a wildcard, as a thread's id may hold slashes. So the more exact route goes first.
    const { operations } = this.catalogue;
    for (const operation of operations.toSorted((a, b) => fixedSegments(b) - fixedSegments(a))) {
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
    const { large } = this.database;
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
        program: headerOf(request, PROGRAM_HEADER),
        bytes: body?.length ?? 0,
        upload: operation.upload ? this.bodies.stream(request) : undefined,
      });
      if (operation.streams)
        return sendStream(response, operation.streams, result as AsyncIterable<string>, large);
      sendJson(response, result);
    };
    await this.dispatcher
      .observe(operation, answer, () => Boolean(fields.wait ?? operation.streams))
      .catch((problem: Problem) => sendProblem(response, problem));
    holdUntilSent(response, response.writableLength, large);
  }
}
