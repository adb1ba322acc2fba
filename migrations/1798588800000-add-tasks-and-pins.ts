import type { MigrationInterface, QueryRunner } from 'typeorm';

const TASKS = `
  CREATE TABLE agent_mail.tasks (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    subject text NOT NULL,
    body_md text NOT NULL,
    state text NOT NULL,
    importance text NOT NULL,
    created_by text COLLATE "C" NOT NULL,
    "to" text COLLATE "C",
    role text,
    paths text[] NOT NULL,
    files text[] NOT NULL,
    after jsonb NOT NULL,
    thread_id text NOT NULL,
    agent_name text COLLATE "C",
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    audience text COLLATE "C" NOT NULL,
    role_key text,
    place bigint NOT NULL,
    is_blocked boolean NOT NULL,
    covering_keys text[] NOT NULL,
    bytes integer NOT NULL,
    PRIMARY KEY (project_id, id)
  );
  -- Each has its own way to write project_id, so that no other query can be planned onto it.
  CREATE INDEX tasks_in_line ON agent_mail.tasks ((project_id + 0), audience, is_blocked, place)
    WHERE state = 'open';
  CREATE INDEX tasks_by_state ON agent_mail.tasks ((project_id * 1), state, id);
  CREATE INDEX tasks_addressed ON agent_mail.tasks ((project_id / 1), audience)
    WHERE state = 'open' AND NOT is_blocked AND audience <> '';

  CREATE TABLE agent_mail.task_links (
    project_id integer NOT NULL,
    after_id bigint NOT NULL,
    task_id bigint NOT NULL,
    PRIMARY KEY (project_id, after_id, task_id)
  );

  CREATE TABLE agent_mail.task_offers (
    project_id integer NOT NULL,
    task_id bigint NOT NULL,
    agent_name text NOT NULL,
    kind text NOT NULL,
    offered_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, task_id, agent_name)
  );

  ALTER TABLE agent_mail.holds ADD task_id bigint;
  CREATE INDEX holds_by_key ON agent_mail.holds ((project_id | 0), path_key) WHERE ended_by IS NULL;
`;

const MAIL = `
  CREATE TABLE agent_mail.pins (
    project_id integer NOT NULL,
    message_id bigint NOT NULL,
    PRIMARY KEY (project_id, message_id)
  );

  CREATE TABLE agent_mail.notable_messages (
    project_id integer NOT NULL,
    thread_key text COLLATE "C" NOT NULL,
    message_id bigint NOT NULL,
    PRIMARY KEY (project_id, thread_key, message_id)
  );

  CREATE TABLE agent_mail.open_questions (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    message_id bigint NOT NULL,
    thread_key text COLLATE "C" NOT NULL,
    PRIMARY KEY (project_id, agent_name, message_id)
  );
  CREATE INDEX open_questions_in_thread ON agent_mail.open_questions ((project_id + 0), thread_key, agent_name);
`;

const AGENTS_AND_WAITERS = `
  ALTER TABLE agent_mail.waiters ADD ttl_seconds integer;
  ALTER TABLE agent_mail.agents ADD roles text[], ADD ended_at timestamptz;

  -- Quick, where a rebuild would stop every call.
  UPDATE agent_mail.agents SET ended_at = last.at FROM (
    SELECT DISTINCT ON (project_id, name) project_id, data ->> 'agent_name' AS name, at
    FROM agent_mail.events WHERE type = 'session.ended' ORDER BY project_id, name, seq DESC
  ) last WHERE agents.project_id = last.project_id AND agents.name = last.name;
`;

/** No stored log has tasks or pins. Only a path that now names a resource would give other rows. */
const REBUILDS = `
  INSERT INTO agent_mail.revisions VALUES ('tasks', 1), ('pins', 1);
  INSERT INTO agent_mail.rebuilds (project_id, projection)
  SELECT DISTINCT project_id, 'reservations' FROM agent_mail.holds WHERE path ILIKE 'resource%' AND path ~ '[:：]'
  ON CONFLICT (project_id, projection) DO UPDATE SET through_seq = NULL;
`;

export class AddTasksAndPins1798588800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const part of [TASKS, MAIL, AGENTS_AND_WAITERS, REBUILDS]) await runner.query(part);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
