import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { LRUCache } from 'lru-cache';
import { IsNull } from 'typeorm';
import type { Principal } from '../core/operation.js';
import { Problem } from '../core/problem.js';
import { Settings } from '../core/settings.js';
import { Database } from '../store/database.js';
import { Token } from './tokens.entities.js';

/** With the interval below, short enough that a revocation holds everywhere within a second. */
const TRUSTED_FOR_MS = 500;

const ADMIN: Principal = { admin: true, readOnly: false };

export const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

const unauthorized = (detail: string): Problem =>
  new Problem('unauthorized', detail, {
    next: { action: 'send_token' },
  });

@Injectable()
export class Authenticator {
  private readonly recent = new LRUCache<string, Promise<Token | null>>({
    max: 10_000,
    ttl: TRUSTED_FOR_MS,
  });
  private readonly longCalls = new Map<AbortController, string | undefined>();
  private readonly adminHash?: Buffer;

  constructor(
    private readonly database: Database,
    { adminToken }: Settings,
  ) {
    if (adminToken) this.adminHash = Buffer.from(hashOf(adminToken));
  }

  /** What an Authorization header allows. With authentication off, everything. */
  async identify(authorization: string | undefined): Promise<Principal> {
    if (!this.adminHash) return ADMIN;
    const secret = /^\s*bearer\s+(\S+)\s*$/i.exec(authorization ?? '')?.[1];
    if (!secret) throw unauthorized('This service needs a token.');
    const hash = hashOf(secret);
    if (timingSafeEqual(Buffer.from(hash), this.adminHash)) return ADMIN;
    const token = await this.find(hash);
    if (!token) throw unauthorized('The token is unknown or was revoked.');
    return {
      admin: false,
      readOnly: token.read_only,
      projectId: token.project_id ?? undefined,
      agentName: token.agent_name ?? undefined,
    };
  }

  /** Aborts a wait or a stream if its token is revoked before it ends. */
  watch(authorization: string | undefined, call: AbortController): void {
    if (!this.adminHash || call.signal.aborted) return;
    this.longCalls.set(call, authorization);
    call.signal.addEventListener('abort', () => this.longCalls.delete(call));
  }

  forget(): void {
    this.recent.clear();
  }

  @Interval(400)
  recheckLongCalls(): void {
    for (const [call, authorization] of this.longCalls) {
      this.identify(authorization).catch((error: unknown) => {
        if (error instanceof Problem && error.code === 'unauthorized') call.abort(error);
      });
    }
  }

  private find(hash: string): Promise<Token | null> {
    let token = this.recent.get(hash);
    if (!token)
      this.recent.set(
        hash,
        (token = this.database.orm((orm) => orm.findOneBy(Token, { hash, revoked_at: IsNull() }))),
      );
    return token;
  }
}
