import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';
import type { Refusal, Stretch, TurnScope } from './files.answers.js';

/** A stretch of time in which a reservation stayed the same. */
@Entity('holds')
export class StretchRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) id!: number;
  @IdColumn({ primary: true }) from_seq!: number;
  @Column('text') agent_name!: string;
  @Column('text') path!: string;
  @Column('boolean', { nullable: true }) is_file!: boolean | null;
  @Column('text') path_key!: string;
  @Column('text') prefix!: string;
  @Column('text') suffix!: string;
  /** Empty once it has ended. */
  @Column('text') landmarks!: string;
  @Column('boolean') exclusive!: boolean;
  @Column('text', { nullable: true }) reason!: string | null;
  @TimeColumn() created_at!: Instant;
  @TimeColumn() expires_at!: Instant;
  @IdColumn({ nullable: true }) task_id!: number | null;
  @Column('text', { nullable: true }) turn_scope!: TurnScope | null;
  @TimeColumn() from_at!: Instant;
  /** Set together with `ended_by`. */
  @TimeColumn({ nullable: true }) ended_at!: Instant | null;
  @Column('text', { nullable: true }) ended_by!: Stretch['ended_by'];
  @Column('text', { nullable: true }) forced_by!: string | null;
  @Column('text', { nullable: true }) forced_reason!: string | null;
}

@Entity('hold_counts')
export class ReservationCount {
  @ProjectKey() project_id!: number;
  /** How many have no end in the log. */
  @Column('integer') open!: number;
}

/** Why a waiter must leave, as decided by another command. */
export type WaiterRefusal = { cause: 'session_ended' } | { cause: 'deadlock'; agents: string[] };

@Entity('waiters')
export class WaiterRecord {
  @ProjectKey() project_id!: number;
  /** Rises with time, so the lowest is the oldest. */
  @IdColumn({ primary: true }) id!: number;
  @Column('text') agent_name!: string;
  @Column('text', { array: true }) paths!: string[];
  /** Those of the paths that are known to be files. */
  @Column('text', { array: true, nullable: true }) files!: string[] | null;
  @Column('boolean') exclusive!: boolean;
  @Column('text', { nullable: true }) reason!: string | null;
  @TimeColumn() since!: Instant;
  /** Set if it is queued: no call waits, and the service reserves for it, for this long. */
  @Column('integer', { nullable: true }) ttl_seconds!: number | null;
  /** Set if it is a claim. */
  @IdColumn({ nullable: true }) task_id!: number | null;
  /** Set if another task could end that claim's wait, so that it is in no deadlock. */
  @Column('boolean', { nullable: true }) has_choice!: boolean | null;
  @TimeColumn() alive_until!: Instant;
  @Column('json', { nullable: true }) refusal!: WaiterRefusal | null;
}

/** The last time that a reservation kept this agent from a path. */
@Entity('refusals')
export class RefusalRecord {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @IdColumn({ primary: true }) reservation_id!: number;
  @PrimaryColumn('text') path!: string;
  @Column('text') kind!: Refusal['kind'];
  @Column('boolean') exclusive!: boolean;
  @Column('text') holder!: string;
  @Column('text') held_path!: string;
  @TimeColumn() refused_at!: Instant;
}
