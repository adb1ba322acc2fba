import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../common/time.js';
import type { Importance } from '../protocol/importance.js';
import { IdColumn, ProjectKey, TimeColumn } from '../store/columns.js';
import type { Premise } from './notices.rules.js';

@Entity('messages')
export class MessageRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) id!: number;
  @Column('text') thread_key!: string;
  @Column('text') thread_id!: string;
  @IdColumn({ nullable: true }) reply_to!: number | null;
  @Column('text') sender_name!: string;
  @Column('text', { array: true }) to!: string[];
  @Column('text', { array: true }) cc!: string[];
  @Column('text') subject!: string;
  @Column('text') body_md!: string;
  @Column('text') importance!: Importance;
  @Column('boolean') ack_required!: boolean;
  @TimeColumn() created_at!: Instant;
}

/** One recipient's copy of a message, with what an inbox is filtered by. */
@Entity('deliveries')
export class Delivery {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @IdColumn({ primary: true }) message_id!: number;
  @Column('text') sender_name!: string;
  @Column('text') thread_key!: string;
  @Column('smallint') importance_rank!: number;
  @Column('boolean') needs_ack!: boolean;
  @TimeColumn({ nullable: true }) read_at!: Instant | null;
  @TimeColumn({ nullable: true }) acked_at!: Instant | null;
  /** Set, with `read_at`, on a notice that stopped being true while it was unread. */
  @Column('boolean', { nullable: true }) withdrawn!: true | null;
}

export type DeliveryState = Pick<
  Delivery,
  'message_id' | 'agent_name' | 'needs_ack' | 'read_at' | 'acked_at'
> &
  Partial<Pick<Delivery, 'withdrawn'>>;

/** An inbox's counts, kept as mail moves because counting a large backlog is slow. */
@Entity('mailboxes')
export class Mailbox {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @Column('integer') total!: number;
  @Column('integer') unread!: number;
  @Column('integer') needs_ack!: number;
}

/** One of the facts that keep an unread notice true. */
@Entity('premises')
export class PremiseRecord {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) message_id!: number;
  @PrimaryColumn('smallint') place!: number;
  /** Whom the notice is to. */
  @Column('text') agent_name!: string;
  @Column('text') kind!: Premise['kind'];
  @IdColumn({ nullable: true }) id!: number | null;
  @Column('text', { nullable: true }) name!: string | null;
  @TimeColumn() until!: Instant;
}

@Entity('pins')
export class Pin {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) message_id!: number;
}

@Entity('search_pieces')
export class SearchPiece {
  @ProjectKey() project_id!: number;
  @IdColumn({ primary: true }) message_id!: number;
  /** 0 is a whole message; a long one is indexed as pieces 1, 2, 3 and so on. */
  @PrimaryColumn('smallint') piece!: number;
  @Column('tsvector') words!: string;
}
