import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Log } from '../../core/log.js';
import { ChangeFeed } from '../change-feed.js';
import { Database } from '../database.js';

const WAL_BYTES_BEFORE_UPKEEP = 4 * 1024 * 1024;
/** At rest only presence and activity are written. */
const AT_REST_MS = 300_000;

/**
 * Ours that are small enough that a vacuum costs next to nothing, and any of which a fifth is new or
 * dead. Large values lie apart, in a TOAST table. PostgreSQL's own tables count too, as each ANALYZE
 * and each temporary table leaves dead rows in them.
 */
const TABLES_DUE = `
  SELECT oid::regclass::text AS name FROM pg_class whole
  WHERE relkind = 'r' AND relpersistence = 'p' AND pg_relation_size(oid) > 0 AND EXISTS (
    SELECT FROM pg_class part WHERE part.oid IN (whole.oid, whole.reltoastrelid)
      AND (whole.relnamespace = 'agent_mail'::regnamespace AND whole.relpages < 64
        OR pg_relation_size(part.oid) / 8192 > part.relpages * 1.2
        OR pg_stat_get_dead_tuples(part.oid) > 50 + part.reltuples * 0.2))`;

/** A read would have to make the visibility map that such a table lacks, and fail on a full disk. */
const TABLES_NEVER_VACUUMED = `
  SELECT oid::regclass::text AS name FROM pg_class
  WHERE relnamespace = 'agent_mail'::regnamespace AND relkind = 'r'
    AND EXISTS (
      SELECT FROM unnest(ARRAY[oid, reltoastrelid]) AS part
      WHERE pg_relation_size(part) > 0 AND pg_relation_size(part, 'vm') = 0)`;

/** PGlite has no background processes, so it never vacuums or checkpoints by itself. */
@Injectable()
export class UpkeepScheduler {
  private tidiedAt = 0;

  constructor(
    private readonly database: Database,
    private readonly feed: ChangeFeed,
    private readonly log: Log,
  ) {}

  @Interval(10_000)
  async tick(): Promise<void> {
    if (this.database.kind !== 'embedded') return;
    if (this.feed.isResting && performance.now() < this.tidiedAt + AT_REST_MS) return;
    this.tidiedAt = performance.now();
    await this.log.background('Upkeep', () => this.tidy());
  }

  private async tidy(): Promise<void> {
    await this.vacuum(TABLES_NEVER_VACUUMED);
    const [written] = await this.database.rows<{ bytes: number }>({
      text: 'SELECT (pg_current_wal_insert_lsn() - redo_lsn)::bigint AS bytes FROM pg_control_checkpoint()',
    });
    if (written!.bytes < WAL_BYTES_BEFORE_UPKEEP) return;
    await this.database.rows({ text: 'SELECT pg_stat_force_next_flush()' });
    await this.vacuum(TABLES_DUE);
    await this.database.rows({ text: 'CHECKPOINT' });
  }

  private async vacuum(tables: string): Promise<void> {
    for (const { name } of await this.database.rows<{ name: string }>({ text: tables }))
      await this.database.rows({ text: `VACUUM (ANALYZE) ${name}` });
  }
}
