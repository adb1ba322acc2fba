import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../core/log.js';
import { LIMITS } from '../protocol/limits.js';
import { isUnavailable, unavailable } from '../protocol/problem.js';
import { Catalogue } from './catalogue.js';
import { ChangeFeed } from './change-feed.js';
import { DatabaseStatus } from './database-status.js';
import { Database } from './database.js';
import { appendEvents } from './event-log.js';
import { DatabaseFailure, hasCause, READ_ONLY } from './failures.js';
import { NO_PROJECT, selectDue } from './project-head.js';
import { Rebuilds } from './replay/rebuilds.js';
import { DATABASE_IS_NEWER, selectIsNewer } from './revisions.js';
import { computed, sql } from './sql.js';
import { together } from './together.js';

/** On a full disk some writes still fit, so only this long without a refusal shows an end. */
const QUIET_MS = 2000;

/** An instance at rest lets three checks in four go by. */
const AT_REST_MS = 3500;
/** It looks further ahead than its next check. */
const [DUE_SECONDS, DUE_AT_ONCE] = [5, 100];

/** Finds out whether the database can do the service's work, and which projects are due. */
@Injectable()
export class DatabaseCheck {
  private running?: Promise<void>;
  /** By the wall clock, so that a check follows a sleep at once. */
  private restsUntil = 0;

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    private readonly catalogue: Catalogue,
    private readonly rebuilds: Rebuilds,
    private readonly feed: ChangeFeed,
    private readonly log: Log,
  ) {}

  /** Throws 503, with the cause, unless it answers, takes writes and holds what this release can use. */
  run(): Promise<void> {
    return (this.running ??= this.examine()
      .then(
        () => this.status.clear(),
        (error: unknown) => {
          // Repeating a refusal must not make it a new one.
          if (isUnavailable(error) && error !== this.status.refusal?.failure)
            this.status.report(error);
          throw error;
        },
      )
      .finally(() => (this.running = undefined)));
  }

  @Interval(1000)
  async watch(): Promise<void> {
    const restMs = this.restsUntil - Date.now();
    if (
      restMs > 0 &&
      restMs <= AT_REST_MS &&
      this.feed.isResting &&
      this.status.workingSince < Infinity
    )
      return;
    // Only a new connection shows whether the address now leads to a primary.
    if (hasCause(this.status.refusal?.failure, READ_ONLY)) this.database.renewConnections();
    await this.log.background('Checking the database', () => this.run());
  }

  private async examine(): Promise<void> {
    const isReadOnly = computed<{ is_read_only: boolean }>`
      current_setting('transaction_read_only')::boolean AS is_read_only`;
    const [server] = await this.database.rows(
      sql`SELECT ${selectIsNewer(this.catalogue)}, ${isReadOnly}, ${selectDue(DUE_SECONDS, DUE_AT_ONCE)}`,
    );
    // From here on the database refuses every call, this one included.
    this.database.isNewer = server!.is_newer;
    if (this.database.isNewer) throw unavailable(DATABASE_IS_NEWER);
    if (server!.is_read_only) throw new DatabaseFailure(READ_ONLY);
    this.rebuilds.requireEssentials();
    const due = server!.due ?? [];
    for (const [projectId, inMs] of due) this.feed.onDue(projectId, inMs);
    this.restsUntil = due.length < DUE_AT_ONCE ? Date.now() + AT_REST_MS : 0;

    const { refusal } = this.status;
    if (!refusal || hasCause(refusal.failure, READ_ONLY)) return;
    if (performance.now() < refusal.at + QUIET_MS) throw refusal.failure;
    await this.tryWriting();
  }

  /** Appends an event as large as the largest message, which cannot be compressed, and rolls back. */
  private async tryWriting(): Promise<void> {
    const data = { filler: randomBytes(LIMITS.bodyBytes).toString('base64') };
    const trial = {
      seq: Date.now(),
      type: 'trial',
      version: 1,
      at: new Date().toISOString(),
      data,
    };
    await this.database.inTransaction((connection) =>
      together([
        connection.begin('write'),
        connection.rows(appendEvents(NO_PROJECT, [{ ...trial, agent_name: null }])),
        connection.rows({ text: 'ROLLBACK' }),
      ]),
    );
  }
}
