import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import type { Default } from '../core/defaults.js';
import { IdColumn, IdentityKey, ProjectKey, TimeColumn } from './columns.js';

/** Named numbers that change under the project's lock: the last id of each table. */
export type Counters = Record<string, number>;

/** The head of a project's log. Its row lock makes the project's writes take turns. */
@Entity('projects')
export class ProjectHead {
  @IdentityKey() id!: Default<number>;
  @IdColumn({ default: () => '0' }) last_seq!: Default<number>;
  @TimeColumn({ nullable: true }) last_event_at!: Instant | null;
  @Column('json', { default: () => `'{}'::json` }) counters!: Default<Counters>;
  /** When the reactor must next look at the project, if ever. */
  @TimeColumn({ nullable: true }) due_at!: Instant | null;
}

@Entity('events')
export class EventRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) seq!: number;
  @Column('text') type!: string;
  @Column('smallint') version!: number;
  @TimeColumn() at!: Instant;
  @Column('text', { nullable: true }) agent_name!: string | null;
  /** The size of `data`, by which a page is cut without reading it. */
  @Column('integer') bytes!: number;
  @Column('json') data!: unknown;
}

/** The first answer to an idempotency key. */
@Entity('stored_answers')
export class StoredAnswer {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') key!: string;
  @Column('text') input_hash!: string;
  @Column('json') answer!: unknown;
  @TimeColumn() stored_at!: Instant;
}

/** The newest revision of a projection, or version of an event type, that has run here. */
@Entity('revisions')
export class Revision {
  @PrimaryColumn('text') name!: string;
  @Column('integer') revision!: number;
}

/** A project whose rows of a projection are still to be made anew. */
@Entity('rebuilds')
export class Rebuild {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') projection!: string;
  /** The last event that the new rows cover; null while old rows are left. */
  @IdColumn({ nullable: true }) through_seq!: number | null;
}
