import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Every project is due at first, so that the reactor finds its deadlines. */
const DEADLINES = `
  ALTER TABLE agent_mail.projects ADD due_at timestamptz;
  UPDATE agent_mail.projects SET due_at = date_trunc('milliseconds', now());
  DROP INDEX agent_mail.holds_by_expiry;
  CREATE INDEX holds_by_expiry ON agent_mail.holds ((project_id # 0), expires_at) WHERE ended_by IS NULL`;

const CLAIMS = `
  ALTER TABLE agent_mail.waiters ADD task_id bigint, ADD has_choice boolean;
  ALTER TABLE agent_mail.tasks ADD obstacle text COLLATE "C" NOT NULL DEFAULT '';
  ALTER TABLE agent_mail.tasks ALTER obstacle DROP DEFAULT;
  CREATE INDEX tasks_by_obstacle ON agent_mail.tasks ((project_id - 0), audience, obstacle, place)
    WHERE state = 'open' AND NOT is_blocked`;

/** Who has been told of a wait is now a premise. These belong to no message, and so count as read. */
const TOLD_WAITS = `
  INSERT INTO agent_mail.premises
  SELECT project_id, -row_number() OVER (), 0, holder, 'awaited', reservation_id, waiter, now() + interval '7 days'
  FROM agent_mail.wait_notices;
  DROP TABLE agent_mail.wait_notices`;

export class AddDeadlines1799107200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statements of [DEADLINES, CLAIMS, TOLD_WAITS]) await runner.query(statements);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
