import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import type { Importance } from '../protocol/importance.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';
import type { TaskState } from './tasks.answers.js';

@Entity('tasks')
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
  @Column('jsonb') after!: number[];
  @Column('text') thread_id!: string;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @TimeColumn() created_at!: Instant;
  @TimeColumn() updated_at!: Instant;
  /** Its agent, or else its role, or else everyone. Each audience has a line of its own. */
  @Column('text') audience!: string;
  @Column('text', { nullable: true }) role_key!: string | null;
  /** The lowest is claimed first. */
  @IdColumn() place!: number;
  /** Some task that it comes after is not done. */
  @Column('boolean') is_blocked!: boolean;
  @Column('text', { array: true }) covering_keys!: string[];
  /** What its paths overlap, as do many other tasks'. While that is held, claims pass over them all at once. */
  @Column('text') obstacle!: string;
  /** The size of its paths, by which pages are bounded. */
  @Column('integer') bytes!: number;
}

/** A task's `after`, from the other side. */
@Entity('task_links')
export class TaskLink {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) after_id!: number;
  @IdColumn({ primary: true }) task_id!: number;
}

/** An agent knows that this task is ready for it. */
@Entity('task_offers')
export class TaskOffer {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) task_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  /** What it was doing when it was told, unless it knows from having given the task back. */
  @Column('text') kind!: 'idle' | 'working' | 'given_back';
  @TimeColumn() offered_at!: Instant;
}
