import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import { ProjectKey, TimeColumn } from '../store/columns.js';
import type { Activity } from './agents.answers.js';

@Entity('agents')
export class AgentRecord {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') key!: string;
  /** As first spelled. It never changes, so other tables refer to an agent by it. */
  @Column('text') name!: string;
  @Column('text', { nullable: true }) state!: 'expected' | 'started' | 'ended' | 'retired' | null;
  @Column('boolean', { nullable: true }) has_started!: true | null;
  @Column('text', { nullable: true }) program!: string | null;
  @Column('text', { nullable: true }) model!: string | null;
  @Column('text', { nullable: true }) task_description!: string | null;
  @Column('text', { nullable: true }) host!: string | null;
  @Column('text', { nullable: true }) checkout!: string | null;
  /** Empty once a start has named a place without one. */
  @Column('text', { nullable: true }) checkout_id!: string | null;
  @Column('text', { nullable: true }) branch!: string | null;
  @Column('text', { array: true, nullable: true }) roles!: string[] | null;
  @Column('text', { nullable: true }) session_id!: string | null;
  @Column('integer', { nullable: true }) idle_timeout_seconds!: number | null;
  @TimeColumn({ nullable: true }) started_at!: Instant | null;
  @TimeColumn({ nullable: true }) ended_at!: Instant | null;
  /** The last sign of life that the log shows; presence is usually later. */
  @TimeColumn({ nullable: true }) acted_at!: Instant | null;
}

/** The agent that last started with a coding tool's session id. */
@Entity('agent_sessions')
export class AgentSession {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') session_id!: string;
  @Column('text') agent_name!: string;
}

@Entity('presence')
export class PresenceRecord {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_key!: string;
  @TimeColumn() seen_at!: Instant;
}

/** What an agent's watcher last said of it. It counts for a short time only. */
@Entity('activities')
export class ActivityRecord {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @Column('text') activity!: Activity;
  /** When the current activity began. A change between `at_prompt` and `wakeable` does not reset it. */
  @TimeColumn() since!: Instant;
  @TimeColumn() until!: Instant;
}
