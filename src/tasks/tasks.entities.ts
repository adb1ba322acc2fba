import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import type { Importance } from '../protocol/importance.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';
import type { Outcome, TaskState } from './tasks.answers.js';

@Entity('tasks')
@Index(['project_id', 'reviews'])
export class TaskRecord {
  static readonly hints = ['obstacle'];

  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) id!: number;
  @Column('text') subject!: string;
  @Column('text') body_md!: string;
  @Column('text') state!: TaskState;
  @Column('text') importance!: Importance;
  @Column('text') created_by!: string;
  @Column('text', { nullable: true }) to!: string | null;
  @Column('text', { nullable: true }) role!: string | null;
  @Column('text', { array: true }) paths!: string[];
  /** Those of the paths that are known to be files. */
  @Column('text', { array: true }) files!: string[];
  @Column('boolean') exclusive!: boolean;
  @Column('jsonb') after!: number[];
  @IdColumn({ nullable: true }) reviews!: number | null;
  @Column('text') thread_id!: string;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @Column('integer') attempts!: number;
  /** How often it has come back undone, since it was last done or changed. */
  @Column('integer') setbacks!: number;
  @Column('text', { nullable: true }) kept_for!: string | null;
  @Column('text', { nullable: true }) given_up_by!: string | null;
  /** The events that last gave it its terms, and its state. */
  @IdColumn() terms_seq!: number;
  @IdColumn() state_seq!: number;
  @TimeColumn() created_at!: Instant;
  @TimeColumn() updated_at!: Instant;
  /** Its agent, or else its role, or else everyone. Each audience has a line of its own. */
  @Column('text') audience!: string;
  @Column('text', { nullable: true }) role_key!: string | null;
  /** The lowest is claimed first. */
  @IdColumn() place!: number;
  /** It waits for some task. */
  @Column('boolean') is_blocked!: boolean;
  @Column('text', { array: true }) covering_keys!: string[];
  /** What its paths overlap, as do many other tasks'. While that is held, claims pass over them all at once. */
  @Column('text') obstacle!: string;
  /** The size of its paths, by which pages are bounded. */
  @Column('integer') bytes!: number;
}

/** A task's `after` and `reviews`, from the other side. */
@Entity('task_links')
export class TaskLink {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) after_id!: number;
  @IdColumn({ primary: true }) task_id!: number;
}

/** How an attempt at a task ended, or that the task was cancelled or reopened. */
@Entity('task_outcomes')
export class OutcomeRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) task_id!: number;
  @IdColumn({ primary: true }) seq!: number;
  @Column('text') outcome!: Outcome;
  @Column('text', { nullable: true }) agent_name!: string | null;
  /** The task that a verdict is about. */
  @IdColumn({ nullable: true }) reviewed_id!: number | null;
  @Column('text', { nullable: true }) branch!: string | null;
  @Column('text', { nullable: true }) commit!: string | null;
  @Column('boolean', { nullable: true }) uncommitted!: true | null;
  @Column('text', { nullable: true }) host!: string | null;
  @Column('text', { nullable: true }) checkout!: string | null;
  /** Its event names no code, as none of release 1.1.0 does, so only its report can. */
  @Column('boolean') is_bare!: boolean;
  /** Its report, and the words in that. */
  @IdColumn({ nullable: true }) message_id!: number | null;
  @Column('text', { nullable: true }) body_md!: string | null;
  @TimeColumn() at!: Instant;
  @TimeColumn({ nullable: true }) landed_at!: Instant | null;
  @Column('text', { nullable: true }) landed_in!: string | null;
}

/** An agent knows that this task is ready for it. */
@Entity('task_offers')
export class TaskOffer {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) task_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  /** What it was doing when it was told. */
  @Column('text') kind!: 'idle' | 'working';
  @TimeColumn() offered_at!: Instant;
}
