import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddCheckoutIds1798934400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE agent_mail.agents ADD checkout_id text');
    // As the projection stores a place that was given without an id.
    await runner.query(
      "UPDATE agent_mail.agents SET checkout_id = '' WHERE coalesce(host, checkout) IS NOT NULL",
    );
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
