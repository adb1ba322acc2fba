import { Column, Entity } from 'typeorm';
import type { Instant } from '../common/time.js';
import type { Default } from '../core/defaults.js';
import { IdentityKey, TimeColumn } from '../store/columns.js';

@Entity('tokens')
export class Token {
  @IdentityKey() id!: Default<number>;
  /** SHA-256. A token is 256 random bits, so a slow hash would add nothing. */
  @Column('text') hash!: string;
  @Column('integer', { nullable: true }) project_id!: number | null;
  @Column('text', { nullable: true }) agent_name!: string | null;
  @Column('boolean') read_only!: boolean;
  @Column('text', { nullable: true }) label!: string | null;
  @TimeColumn({ default: () => 'now()' }) created_at!: Default<Instant>;
  @TimeColumn({ nullable: true }) revoked_at!: Instant | null;
}
