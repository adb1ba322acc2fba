import type { MigrationInterface, QueryRunner } from 'typeorm';

const LANDINGS = `
  CREATE TABLE agent_mail.landings (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    agent_name text COLLATE "C",
    target text NOT NULL,
    branch text NOT NULL,
    commit text NOT NULL,
    task_ids jsonb NOT NULL,
    host text NOT NULL,
    clone text NOT NULL,
    detached boolean NOT NULL,
    state text NOT NULL,
    base text,
    candidate text,
    published boolean,
    files text[] NOT NULL,
    detail text,
    joined_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, id)
  );
  CREATE INDEX landings_in_line ON agent_mail.landings ((project_id + 0), id) WHERE state IN ('merging', 'checking', 'passed', 'aside');
  CREATE TABLE agent_mail.landing_leases (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    seen_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, id)
  );
  INSERT INTO agent_mail.revisions (name, revision) VALUES ('landings', 1)`;

export class AddLandings1799280000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(LANDINGS);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
