import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The askers come from the log, as the threads are rebuilt. */
const COLUMNS = `
  ALTER TABLE agent_mail.open_questions ADD asker text COLLATE "C" NOT NULL DEFAULT '';
  ALTER TABLE agent_mail.open_questions ALTER asker DROP DEFAULT;
  ALTER TABLE agent_mail.activities ADD since timestamptz NOT NULL DEFAULT now();
  ALTER TABLE agent_mail.activities ALTER since DROP DEFAULT`;

export class AddAskers1799366400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(COLUMNS);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
