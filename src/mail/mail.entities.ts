import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Instant } from '../core/time.js';
import { ProjectKey } from '../store/columns.js';

/** One recipient's copy of a message. */
export interface Delivery {
  message_id: number;
  agent_name: string;
  needs_ack: boolean;
  read_at: Instant | null;
  acked_at: Instant | null;
}

/** An inbox's counts, kept as mail moves because counting a large backlog is slow. */
@Entity('mailboxes')
export class Mailbox {
  @ProjectKey() project_id!: number;
  @PrimaryColumn('text') agent_name!: string;
  @Column('integer') total!: number;
  @Column('integer') unread!: number;
  @Column('integer') needs_ack!: number;
}
