import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';

@Entity('threads')
export class Thread {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') key!: string;
  @Column('text') thread_id!: string;
  @Column('text') subject!: string;
  @Column('text', { array: true }) participants!: string[];
  /** By name: true once an agent is in a `to`, false again once it writes. */
  @Column('jsonb') owes_reply!: Record<string, boolean>;
  @Column('smallint') importance_rank!: number;
  @Column('integer') message_count!: number;
  @IdColumn() last_message_id!: number;
  @TimeColumn() first_at!: Instant;
  @TimeColumn() last_at!: Instant;
}

@Entity('action_items')
export class ActionItem {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') thread_key!: string;
  /** A digest of the text, by which a later tick finds the item. */
  @PrimaryColumn('text') key!: string;
  @Column('text') text!: string;
  @Column('boolean') done!: boolean;
  /** The message that raised it, and its place there. */
  @IdColumn() message_id!: number;
  @Column('integer') position!: number;
}

/** A message with a decision, a blocker or a verdict. */
@Entity('notable_messages')
export class NotableMessage {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') thread_key!: string;
  @IdColumn({ primary: true }) message_id!: number;
}

/** A message asks something of this agent, who has not replied, written to its asker in its thread, or acknowledged it. */
@Entity('open_questions')
@Index(['thread_key', 'agent_name'])
export class OpenQuestion {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @IdColumn({ primary: true }) message_id!: number;
  @Column('text') thread_key!: string;
  @Column('text') asker!: string;
  @Column('smallint') importance_rank!: number;
  /** A reply or a task's report that has no question, and so asks only by its importance. */
  @Column('boolean') is_answer!: boolean;
}
