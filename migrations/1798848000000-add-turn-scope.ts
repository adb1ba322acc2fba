import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddTurnScope1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE agent_mail.holds ADD turn_scope text');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
