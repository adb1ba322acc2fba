import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddRevisions1798243200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE agent_mail.revisions (
        name text PRIMARY KEY,
        revision integer NOT NULL
      );

      -- The projections that made the rows stored so far.
      INSERT INTO agent_mail.revisions
      SELECT unnest(ARRAY['projects', 'agents', 'mail', 'search', 'threads', 'reservations']), 1;

      CREATE TABLE agent_mail.rebuilds (
        project_id integer NOT NULL,
        projection text NOT NULL,
        through_seq bigint,
        PRIMARY KEY (project_id, projection)
      );
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Rows that were rebuilt cannot go back: restore a backup.'));
  }
}
