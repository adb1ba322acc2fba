import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import pg from 'pg';
import { Settings } from '../core/settings.js';
import { DatabaseStatus } from './database-status.js';
import { Database } from './database.js';
import { serverOptions } from './server-url.js';

const CHANNEL = 'agent_mail';
/** The first commit is announced at once; those that follow within this time, together. */
const PAUSE_MS = 10;

/**
 * Tells other instances which projects changed, through LISTEN and NOTIFY. It is only a hint:
 * one can be lost, and a pooler swallows them all, so the change feed also polls.
 */
@Injectable()
export class Notifications implements OnModuleInit, OnModuleDestroy {
  onChange: (projectId: number) => void = () => {};
  private readonly instance = randomBytes(6).toString('hex');
  private readonly unsent = new Set<number>();
  private sending = false;
  private listener?: pg.Client;
  private listeningSince = 0;
  /** Absent when there is no other instance to tell, or hints are switched off. */
  private url?: string;

  constructor(
    private readonly database: Database,
    private readonly status: DatabaseStatus,
    settings: Settings,
  ) {
    this.url = settings.notifications ? settings.databaseUrl : undefined;
  }

  /** Sent after the commit: inside it, NOTIFY takes a lock that makes all projects commit in turn. */
  announce(projectId: number): void {
    if (!this.url) return;
    this.unsent.add(projectId);
    if (!this.sending) void this.send();
  }

  onModuleInit(): Promise<void> {
    return this.listen();
  }

  /** Connects if need be. Repeating LISTEN is harmless, and shows up a link that has gone dead. */
  async listen({ isResting = false } = {}): Promise<void> {
    // After trouble it may be on a demoted server, or have the last connection that the server allows.
    if (this.listener && this.listeningSince < this.status.workingSince) this.drop(this.listener);
    if (!this.url || isResting || this.status.workingSince === Infinity) return;
    const isNew = !this.listener;
    if (isNew) this.listeningSince = performance.now();
    const client = (this.listener ??= this.createListener(this.url));
    try {
      if (isNew) await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
    } catch {
      this.drop(client);
    }
  }

  onModuleDestroy(): void {
    this.url = undefined;
    if (this.listener) this.drop(this.listener);
  }

  private createListener(url: string): pg.Client {
    const client = new pg.Client({ ...serverOptions(url), query_timeout: 1900, pipeline: true });
    client.on('error', () => this.drop(client));
    client.on('notification', ({ payload = '' }) => {
      const [instance, projectId] = payload.split(' ');
      if (instance !== this.instance) this.onChange(Number(projectId));
    });
    return client;
  }

  private drop(client: pg.Client): void {
    if (this.listener === client) this.listener = undefined;
    client.connection.stream.destroy();
  }

  private async send(): Promise<void> {
    this.sending = true;
    while (this.unsent.size > 0) {
      const payloads = [...this.unsent].map((projectId) => `${this.instance} ${projectId}`);
      this.unsent.clear();
      const text = `SELECT pg_notify('${CHANNEL}', payload) FROM unnest($1::text[]) AS payload`;
      await Promise.all([
        this.database.rows({ text, values: [payloads] }).catch(() => {}),
        sleep(PAUSE_MS),
      ]);
    }
    this.sending = false;
  }
}
