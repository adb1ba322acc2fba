import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import { ProjectKey, TimeColumn } from '../store/columns.js';
import type { FileChange, Finding, Lines, Unattended } from './changes.answers.js';

/** The unmerged changes of one branch. */
@Entity('change_reports')
export class ReportRecord {
  @ProjectKey() project_id!: number;
  /** A digest of what `workOf` gives. */
  @PrimaryColumn('text') key!: string;
  /** A digest of all that other checkouts compare with. */
  @Column('text') version!: string;
  @Column('text', { nullable: true }) agent_name!: string | null;
  /** Where it was last checked out. */
  @Column('text') host!: string;
  @Column('text') checkout!: string;
  @Column('text', { nullable: true }) checkout_id!: string | null;
  @Column('text', { nullable: true }) clone!: string | null;
  @Column('text', { nullable: true }) unattended!: Unattended | null;
  @Column('text') branch!: string;
  @Column('text') target!: string;
  @Column('text') base!: string;
  @Column('text', { nullable: true }) head!: string | null;
  @Column('boolean') pushed!: boolean;
  @Column('text', { array: true }) commits!: string[];
  @Column('text', { array: true }) formerly!: string[];
  @Column('text', { array: true }) paths!: string[];
  @Column('text', { array: true }) uncommitted!: string[];
  @Column('json') files!: FileChange[];
  @Column('boolean') truncated!: boolean;
  /** The versions of the reports that it could compare itself with in every file. */
  @Column('text', { array: true }) settled!: string[];
  /**
   * Why the report ended. The row is kept so that its clone cannot revive the report by sending the same version
   * again.
   */
  @Column('text', { nullable: true }) ended_by!: 'landing' | 'drop' | null;
  @TimeColumn() reported_at!: Instant;
}

/** A report without what can be large. */
export type ReportHeader = Omit<
  ReportRecord,
  'project_id' | 'commits' | 'formerly' | 'paths' | 'uncommitted' | 'files' | 'settled'
>;

/** A collision as one of its sides sees it. Each has a row, so that a report reads and writes only its own. */
@Entity('collision_sides')
export class SideRecord {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') key!: string;
  /** A digest of `path`, which may be too long for an index. */
  @PrimaryColumn('text') path_key!: string;
  /** The key of the other's report. Empty for the target. */
  @PrimaryColumn('text') other!: string;
  @Column('text') path!: string;
  @Column('text') kind!: Finding['kind'];
  @Column('json') lines!: Lines;
  /** The key of the report whose checkout saw it stale, if that was not its own. */
  @Column('text', { nullable: true }) seen_by!: string | null;
  /** For each agent that knows of it, the id of the notice; 0 if it got none of its own. */
  @Column('json') told!: Record<string, number>;
  /** When agents are to be told. */
  @TimeColumn({ nullable: true }) due_at!: Instant | null;
}

export type Side = Omit<SideRecord, 'project_id'>;
