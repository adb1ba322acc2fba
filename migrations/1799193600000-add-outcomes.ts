import type { MigrationInterface, QueryRunner } from 'typeorm';

const TASKS = `
  ALTER TABLE agent_mail.tasks
    ADD reviews bigint, ADD kept_for text COLLATE "C", ADD given_up_by text COLLATE "C",
    ADD exclusive boolean NOT NULL DEFAULT true, ADD attempts integer NOT NULL DEFAULT 0, ADD setbacks integer NOT NULL DEFAULT 0,
    ADD terms_seq bigint NOT NULL DEFAULT 0, ADD state_seq bigint NOT NULL DEFAULT 0;
  ALTER TABLE agent_mail.tasks
    ALTER exclusive DROP DEFAULT, ALTER attempts DROP DEFAULT, ALTER setbacks DROP DEFAULT,
    ALTER terms_seq DROP DEFAULT, ALTER state_seq DROP DEFAULT;
  CREATE INDEX tasks_by_reviewed ON agent_mail.tasks (project_id, reviews) WHERE reviews IS NOT NULL;
  DELETE FROM agent_mail.task_offers WHERE kind = 'given_back'`;

const OUTCOMES = `
  CREATE TABLE agent_mail.task_outcomes (
    project_id integer NOT NULL,
    task_id bigint NOT NULL,
    seq bigint NOT NULL,
    outcome text NOT NULL,
    agent_name text COLLATE "C",
    reviewed_id bigint,
    branch text,
    commit text,
    uncommitted boolean,
    host text,
    checkout text,
    is_bare boolean NOT NULL,
    message_id bigint,
    body_md text,
    at timestamptz NOT NULL,
    landed_at timestamptz,
    landed_in text,
    PRIMARY KEY (project_id, task_id, seq)
  );
  CREATE INDEX task_outcomes_by_reviewed ON agent_mail.task_outcomes ((project_id + 0), reviewed_id) WHERE reviewed_id IS NOT NULL;
  CREATE INDEX task_outcomes_unlanded ON agent_mail.task_outcomes ((project_id * 1), seq)
    WHERE outcome = 'done' AND landed_at IS NULL AND uncommitted IS NULL AND coalesce(commit, branch) IS NOT NULL`;

/** The new columns come from the log. A project without tasks has none to fill, and need not wait for a replay. */
const REBUILDS = `
  UPDATE agent_mail.revisions SET revision = 2 WHERE name = 'tasks';
  INSERT INTO agent_mail.rebuilds (project_id, projection) SELECT DISTINCT project_id, 'tasks' FROM agent_mail.tasks
  ON CONFLICT (project_id, projection) DO UPDATE SET through_seq = NULL`;

export class AddOutcomes1799193600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statements of [TASKS, OUTCOMES, REBUILDS]) await runner.query(statements);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
