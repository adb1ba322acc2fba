import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Request, Response } from 'express';
import { nearNames } from '../../common/near-names.js';
import { quote } from '../../common/text.js';
import { Log } from '../../core/log.js';
import { didYouMean } from '../../protocol/next-step.js';
import { Problem } from '../../protocol/problem.js';
import { Catalogue } from '../../store/catalogue.js';
import { HttpAccess } from './http-access.js';
import { sendProblem } from './responses.js';

function unknownRoute({ method, path }: Request, { operations }: Catalogue): Problem {
  const tail = path.replace(/^\/api/, '').replace(/\/$/, '');
  const otherMethod = operations.find((operation) => operation.path === `/api${tail}`);
  const tails = new Set(operations.map((operation) => operation.path.replace(/^\/api/, '')));
  const near = didYouMean(nearNames(tail, tails).map((known) => `/api${known}`));
  const hint = otherMethod
    ? `Use ${otherMethod.route}.`
    : `${near}GET /openapi.json lists every route.`;
  return new Problem('unknown_route', `There is no route ${method} ${quote(path)}.`, { hint });
}

/** Answers as a problem whatever fails outside an operation's own route. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly catalogue: Catalogue,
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
    if (status === 404) return unknownRoute(request, this.catalogue);
    return new Problem(
      'invalid_request',
      `The address ${quote(request.path)} cannot be served as it was asked for.`,
      { hint: 'Percent-encode its UTF-8 bytes.' },
    );
  }
}
