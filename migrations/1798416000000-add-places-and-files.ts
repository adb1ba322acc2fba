import type { MigrationInterface, QueryRunner } from 'typeorm';

/** No earlier event has these, so no row needs a value. */
export class AddPlacesAndFiles1798416000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE agent_mail.agents ADD host text, ADD checkout text, ADD branch text;
      ALTER TABLE agent_mail.holds ADD is_file boolean;
      ALTER TABLE agent_mail.waiters ADD files text[]`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
