import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Log } from '../../core/log.js';
import { OPERATIONS } from '../../core/operation.js';
import { Problem } from '../../core/problem.js';
import { didYouMean, quote } from '../../core/text.js';
import { HttpAccess } from './http-access.js';
import { sendProblem } from './responses.js';

function unknownRoute({ method, path }: Request): Problem {
  const tail = path.replace(/^\/api/, '').replace(/\/$/, '');
  const otherMethod = OPERATIONS.find((operation) => operation.path === `/api${tail}`);
  const near = didYouMean(
    tail,
    new Set(OPERATIONS.map((operation) => operation.path.replace(/^\/api/, ''))),
  ).replaceAll('"/', '"/api/');
  const hint = otherMethod
    ? `Use ${otherMethod.route}.`
    : `${near}GET /openapi.json lists every route.`;
  return new Problem('unknown_route', `There is no route ${method} ${quote(path)}.`, { hint });
}

/** Answers as a problem whatever fails outside an operation's own route. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly access: HttpAccess,
    private readonly log: Log,
  ) {}

  async catch(error: unknown, host: ArgumentsHost): Promise<void> {
    const http = host.switchToHttp();
    const cause = await this.causeOf(error, http.getRequest<Request>()).catch(
      (refusal: unknown) => refusal,
    );
    sendProblem(http.getResponse<Response>(), this.log.asProblem('A request', cause));
  }

  private async causeOf(error: unknown, request: Request): Promise<unknown> {
    const status =
      error instanceof HttpException ? error.getStatus() : (error as { status?: number }).status;
    if (error instanceof Problem || !status || status >= 500) return error;
    await this.access.identify(request);
    if (status === 404) return unknownRoute(request);
    return new Problem(
      'invalid_request',
      `The address ${quote(request.path)} cannot be served as it was asked for.`,
      { hint: 'Percent-encode its UTF-8 bytes.' },
    );
  }
}
