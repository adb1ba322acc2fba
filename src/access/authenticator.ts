import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { LRUCache } from 'lru-cache';
import { Log } from '../core/log.js';
import type { Principal } from '../core/operation.js';
import { Settings } from '../core/settings.js';
import { Problem } from '../protocol/problem.js';
import { Database } from '../store/database.js';
import type { Token } from './tokens.entities.js';
import { findValidTokens } from './tokens.queries.js';

/** With the interval below, short enough that a revocation holds everywhere within a second. */
const TRUSTED_FOR_MS = 700;
const REREAD_EVERY_MS = 250;
/** A token that was used this recently is read ahead, so that its calls need not wait for that. */
const READ_AHEAD_FOR_MS = 10_000;

const ADMIN: Principal = { admin: true, readOnly: false };

export const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

const unauthorized = (detail: string): Problem =>
  new Problem('unauthorized', detail, {
    next: { action: 'send_token' },
  });

@Injectable()
export class Authenticator {
  private readonly recent = new LRUCache<string, Promise<Token | undefined>>({
    max: 10_000,
    ttl: TRUSTED_FOR_MS,
  });
  private readonly inUse = new LRUCache<string, true>({ max: 1000, ttl: READ_AHEAD_FOR_MS });
  private revocations = 0;
  private isReadingAhead = false;
  private readonly longCalls = new Map<AbortController, string | undefined>();
  private readonly adminHash?: Buffer;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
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
    this.inUse.set(hash, true);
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
    this.revocations++;
    this.recent.clear();
  }

  @Interval(REREAD_EVERY_MS)
  reread(): void {
    void this.readAhead();
    for (const [call, authorization] of this.longCalls) {
      this.identify(authorization).catch((error: unknown) => {
        if (error instanceof Problem && error.code === 'unauthorized') call.abort(error);
      });
    }
  }

  private async readAhead(): Promise<void> {
    const hashes = [...this.inUse.keys()];
    if (hashes.length === 0 || this.isReadingAhead) return;
    this.isReadingAhead = true;
    const [start, { revocations }] = [performance.now(), this];
    await this.log.background('Reading tokens', async () => {
      const tokens = await findValidTokens(this.database, hashes);
      // An answer is as old as its question, and may predate a revocation on this instance.
      if (revocations !== this.revocations) return;
      for (const token of tokens) this.recent.set(token.hash, Promise.resolve(token), { start });
    });
    this.isReadingAhead = false;
  }

  private find(hash: string): Promise<Token | undefined> {
    let token = this.recent.get(hash);
    if (!token)
      this.recent.set(hash, (token = findValidTokens(this.database, [hash]).then(([row]) => row)));
    return token;
  }
}
