import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import { ProjectKey, TimeColumn } from '../store/columns.js';
import type { FileChange, Finding } from './changes.answers.js';

/** A collision as one of its sides sees it. `other` is the key of the other's report. */
export type Side = Omit<Finding, 'other'> & {
  other?: string;
  /** The key of the checkout that saw it stale, if that was not its own. */
  seen_by?: string;
};

/** A collision that an agent has been told of. */
export type Told = Omit<Side, 'lines'> & { to: string };

/** The unmerged changes of one checkout. */
@Entity('change_reports')
export class ReportRecord {
  @ProjectKey() project_id!: number;
  /** A digest of `host` and `checkout`. */
  @PrimaryColumn('text') key!: string;
  /** A digest of all that other checkouts compare with. */
  @Column('text') version!: string;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @Column('text') host!: string;
  @Column('text') checkout!: string;
  @Column('text', { nullable: true }) clone!: string | null;
  @Column('text') branch!: string;
  @Column('text') target!: string;
  @Column('text') base!: string;
  @Column('text', { array: true }) paths!: string[];
  @Column('json') files!: FileChange[];
  @Column('boolean') truncated!: boolean;
  /** As another checkout has seen. The row stays, or its own would bring it back until it fetches. */
  @Column('boolean') has_landed!: boolean;
  @Column('json') collisions!: Side[];
  @Column('json') told!: Told[];
  @TimeColumn() reported_at!: Instant;
}

/** A report without what can be large. */
export type Standing = Omit<ReportRecord, 'project_id' | 'paths' | 'files'>;
