import type { Socket } from 'node:net';
import { Injectable } from '@nestjs/common';
import type { NextFunction, Request, Response } from 'express';
import { Authenticator } from '../../access/authenticator.js';
import { ConnectionOwners } from '../../access/connection-owners.js';
import { requireKnownHost, requireOwnOrigin, requireOwnUser } from '../../access/origin.rules.js';
import type { Principal } from '../../core/operation.js';
import { Settings } from '../../core/settings.js';
import { Problem } from '../../protocol/problem.js';

/** Decides which HTTP requests get in, and as whom. */
@Injectable()
export class HttpAccess {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly owners: ConnectionOwners,
    private readonly settings: Settings,
  ) {}

  /** Runs before every route, the pages included. */
  readonly checkOrigin = (
    { headers: { host, origin } }: Request,
    _response: Response,
    next: NextFunction,
  ): void => {
    requireKnownHost(host, this.settings);
    requireOwnOrigin(origin, host, this.settings);
    next();
  };

  /** Begins to find out who has connected, while the request is still on its way. */
  readonly meet = (socket: Socket): void => {
    if (this.isForOwnUser) this.owners.of(socket).catch(() => {});
  };

  async identify(request: Request): Promise<Principal> {
    if (this.isForOwnUser)
      requireOwnUser(await this.owners.of(request.socket), process.geteuid?.());
    return this.authenticator.identify(request.headers.authorization);
  }

  /**
   * Aborts, with a Problem, when the caller hangs up or its token is revoked. Closing only its
   * sending side looks the same from here, so that caller is answered without a wait.
   */
  signalOf(request: Request, response: Response): AbortSignal {
    const call = new AbortController();
    const hangUp = (): void => call.abort(new Problem('invalid_request', 'The caller hung up.'));
    const { socket } = request;
    if (response.closed || socket.readableEnded) hangUp();
    socket.once('end', hangUp);
    response.once('close', () => {
      socket.off('end', hangUp);
      hangUp();
    });
    this.authenticator.watch(request.headers.authorization, call);
    return call.signal;
  }

  private get isForOwnUser(): boolean {
    return !this.settings.adminToken && !this.settings.allowAnonymous;
  }
}
