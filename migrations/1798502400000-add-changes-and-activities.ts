import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = `
  CREATE TABLE agent_mail.activities (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    activity text NOT NULL,
    until timestamptz NOT NULL,
    PRIMARY KEY (project_id, agent_name)
  ) WITH (fillfactor = 30);

  CREATE TABLE agent_mail.wait_notices (
    project_id integer NOT NULL,
    reservation_id bigint NOT NULL,
    holder text NOT NULL,
    waiter text NOT NULL,
    PRIMARY KEY (project_id, reservation_id, holder, waiter)
  );

  CREATE TABLE agent_mail.change_reports (
    project_id integer NOT NULL,
    key text NOT NULL,
    version text NOT NULL,
    agent_name text,
    host text NOT NULL,
    checkout text NOT NULL,
    clone text,
    branch text NOT NULL,
    target text NOT NULL,
    base text NOT NULL,
    paths text[] NOT NULL,
    files json NOT NULL,
    truncated boolean NOT NULL,
    has_landed boolean NOT NULL,
    collisions json NOT NULL,
    told json NOT NULL,
    reported_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, key)
  )`;

/** All of it is operational state, so nothing is taken from the log. */
export class AddChangesAndActivities1798502400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TABLES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
