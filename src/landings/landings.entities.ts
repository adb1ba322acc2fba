import { Column, Entity } from 'typeorm';
import type { Instant } from '../common/time.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';
import type { Landing } from './landings.answers.js';

@Entity('landings')
export class LandingRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) id!: number;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @Column('text') target!: string;
  @Column('text') branch!: string;
  @Column('text') commit!: string;
  @Column('jsonb') task_ids!: number[];
  @Column('text') host!: string;
  @Column('text') clone!: string;
  @Column('boolean') detached!: boolean;
  @Column('text') state!: Landing['state'];
  @Column('text', { nullable: true }) base!: string | null;
  @Column('text', { nullable: true }) candidate!: string | null;
  @Column('boolean', { nullable: true }) published!: boolean | null;
  @Column('text', { array: true }) files!: string[];
  @Column('text', { nullable: true }) detail!: string | null;
  @TimeColumn() joined_at!: Instant;
  @TimeColumn() updated_at!: Instant;
}

/** When a lander last called. */
@Entity('landing_leases')
export class LandingLease {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) id!: number;
  @TimeColumn() seen_at!: Instant;
}
