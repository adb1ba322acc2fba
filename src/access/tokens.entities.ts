import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Instant } from '../core/time.js';
import { TimeColumn } from '../store/columns.js';

@Entity('tokens')
export class Token {
  @PrimaryGeneratedColumn('identity', { type: 'integer', generatedIdentity: 'ALWAYS' }) id!: number;
  /** SHA-256. A token is 256 random bits, so a slow hash would add nothing. */
  @Column('text') hash!: string;
  @Column('integer', { nullable: true }) project_id!: number | null;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @Column('boolean') read_only!: boolean;
  @Column('text', { nullable: true }) label!: string | null;
  @TimeColumn({ insert: false }) created_at!: Instant;
  @TimeColumn({ nullable: true }) revoked_at!: Instant | null;
}
