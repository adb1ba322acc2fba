import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddCheckoutIds1798934400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE agent_mail.agents ADD checkout_id text');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
