import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AllowUndoing1798675200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A transaction that redacts may UPDATE, and one that deletes a project may DELETE.
      CREATE OR REPLACE FUNCTION agent_mail.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF TG_OP <> 'TRUNCATE' AND TG_OP = current_setting('agent_mail.log_allows', true) THEN
          RETURN NULL;
        END IF;
        RAISE EXCEPTION 'agent_mail.events is append-only';
      END $$;

      CREATE TABLE agent_mail.deletions (project_id integer PRIMARY KEY);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
