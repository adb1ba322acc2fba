import type { MigrationInterface, QueryRunner } from 'typeorm';

const LOG = `
  -- The head of a project's log. Its row lock serialises the project's writes.
  CREATE TABLE agent_mail.projects (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    last_seq bigint NOT NULL DEFAULT 0,
    last_event_at timestamptz,
    counters json NOT NULL DEFAULT '{}'
  ) WITH (fillfactor = 20);

  CREATE TABLE agent_mail.events (
    project_id integer NOT NULL,
    seq bigint NOT NULL,
    type text NOT NULL,
    version smallint NOT NULL,
    at timestamptz NOT NULL,
    agent_name text,
    bytes integer NOT NULL,
    data json NOT NULL,
    PRIMARY KEY (project_id, seq)
  );

  CREATE FUNCTION agent_mail.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    RAISE EXCEPTION 'agent_mail.events is append-only';
  END $$;

  CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON agent_mail.events
    FOR EACH STATEMENT EXECUTE FUNCTION agent_mail.refuse_change();
`;

const PROJECTS_AND_AGENTS = `
  CREATE TABLE agent_mail.project_names (
    project_id integer NOT NULL,
    name text NOT NULL,
    is_repo boolean NOT NULL,
    PRIMARY KEY (project_id, name)
  );
  CREATE INDEX ON agent_mail.project_names (name);

  CREATE TABLE agent_mail.project_titles (
    project_id integer PRIMARY KEY,
    name text NOT NULL,
    has_repo boolean NOT NULL
  );

  CREATE TABLE agent_mail.agents (
    project_id integer NOT NULL,
    key text NOT NULL,
    name text NOT NULL,
    state text,
    has_started boolean,
    program text,
    model text,
    task_description text,
    session_id text,
    idle_timeout_seconds integer,
    started_at timestamptz,
    acted_at timestamptz,
    PRIMARY KEY (project_id, key)
  );
  CREATE INDEX ON agent_mail.agents (project_id)
    WHERE state = 'started' AND idle_timeout_seconds IS NOT NULL;

  CREATE TABLE agent_mail.agent_sessions (
    project_id integer NOT NULL,
    session_id text NOT NULL,
    agent_name text NOT NULL,
    PRIMARY KEY (project_id, session_id)
  );
`;

const MAIL = `
  CREATE TABLE agent_mail.messages (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    thread_key text COLLATE "C" NOT NULL,
    thread_id text NOT NULL,
    reply_to bigint,
    sender_name text COLLATE "C" NOT NULL,
    "to" text[] NOT NULL,
    cc text[] NOT NULL,
    subject text NOT NULL,
    body_md text NOT NULL,
    importance text NOT NULL,
    ack_required boolean NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, id)
  );
  CREATE INDEX ON agent_mail.messages (project_id, thread_key, id);
  CREATE INDEX ON agent_mail.messages (project_id, sender_name, id);

  CREATE TABLE agent_mail.deliveries (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    message_id bigint NOT NULL,
    sender_name text COLLATE "C" NOT NULL,
    thread_key text COLLATE "C" NOT NULL,
    importance_rank smallint NOT NULL,
    needs_ack boolean NOT NULL,
    read_at timestamptz,
    acked_at timestamptz,
    PRIMARY KEY (project_id, agent_name, message_id)
  );
  CREATE INDEX deliveries_open ON agent_mail.deliveries (project_id, agent_name, message_id)
    WHERE read_at IS NULL OR needs_ack;
  CREATE INDEX deliveries_needing_ack ON agent_mail.deliveries (project_id, agent_name, message_id)
    WHERE needs_ack;
  CREATE INDEX deliveries_needing_attention
    ON agent_mail.deliveries (project_id, agent_name, importance_rank, message_id)
    WHERE needs_ack OR (read_at IS NULL AND importance_rank >= 2);
  CREATE INDEX deliveries_awaited_by_sender
    ON agent_mail.deliveries (project_id, sender_name, message_id) WHERE needs_ack;
  CREATE INDEX deliveries_awaited_in_thread
    ON agent_mail.deliveries (project_id, thread_key, message_id) WHERE needs_ack;

  CREATE TABLE agent_mail.mailboxes (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    total integer NOT NULL,
    unread integer NOT NULL,
    needs_ack integer NOT NULL,
    PRIMARY KEY (project_id, agent_name)
  ) WITH (fillfactor = 30);

  -- Piece 0 is a whole message; a long one is indexed as pieces 1, 2, 3 and so on.
  CREATE TABLE agent_mail.search_pieces (
    project_id integer NOT NULL,
    message_id bigint NOT NULL,
    piece smallint NOT NULL,
    words tsvector NOT NULL,
    PRIMARY KEY (project_id, message_id, piece)
  ) WITH (toast_tuple_target = 8160);
  CREATE INDEX search_pieces_words ON agent_mail.search_pieces USING gin (words);
  CREATE INDEX search_pieces_long ON agent_mail.search_pieces (project_id, message_id)
    WHERE piece > 0;
`;

const THREADS = `
  CREATE TABLE agent_mail.threads (
    project_id integer NOT NULL,
    key text COLLATE "C" NOT NULL,
    thread_id text NOT NULL,
    subject text NOT NULL,
    participants text[] NOT NULL,
    owes_reply jsonb NOT NULL,
    importance_rank smallint NOT NULL,
    message_count integer NOT NULL,
    last_message_id bigint NOT NULL,
    first_at timestamptz NOT NULL,
    last_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, key)
  );
  CREATE INDEX ON agent_mail.threads (project_id, last_message_id);

  CREATE TABLE agent_mail.action_items (
    project_id integer NOT NULL,
    thread_key text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    text text NOT NULL,
    done boolean NOT NULL,
    message_id bigint NOT NULL,
    position integer NOT NULL,
    PRIMARY KEY (project_id, thread_key, key)
  );
`;

const FILES = `
  -- A row for each stretch of time in which a reservation stayed the same.
  CREATE TABLE agent_mail.holds (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    from_seq bigint NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    path text NOT NULL,
    path_key text COLLATE "C" NOT NULL,
    prefix text COLLATE "C" NOT NULL,
    suffix text COLLATE "C" NOT NULL,
    exclusive boolean NOT NULL,
    reason text,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    from_at timestamptz NOT NULL,
    ended_at timestamptz,
    ended_by text,
    PRIMARY KEY (project_id, id, from_seq)
  );
  -- ended_at and ended_by are set together. Only this index tests the first, and only it has the
  -- "+ 0", so that stale statistics cannot plan the search for overlaps onto another.
  CREATE INDEX holds_by_prefix ON agent_mail.holds ((project_id + 0), prefix, suffix)
    WHERE ended_at IS NULL;
  CREATE UNIQUE INDEX holds_open ON agent_mail.holds (project_id, id) WHERE ended_by IS NULL;
  CREATE INDEX holds_by_agent ON agent_mail.holds (project_id, agent_name, id)
    WHERE ended_by IS NULL;
  CREATE INDEX holds_by_expiry ON agent_mail.holds (expires_at) WHERE ended_by IS NULL;
  CREATE INDEX holds_past ON agent_mail.holds (project_id, path_key, from_seq)
    WHERE ended_at IS NOT NULL;

  CREATE TABLE agent_mail.hold_counts (
    project_id integer PRIMARY KEY,
    open integer NOT NULL
  ) WITH (fillfactor = 20);
`;

/** State that is not derived from the log, and is not exported. */
const OPERATIONAL = `
  CREATE TABLE agent_mail.presence (
    project_id integer NOT NULL,
    agent_key text NOT NULL,
    seen_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, agent_key)
  ) WITH (fillfactor = 30);

  CREATE TABLE agent_mail.waiters (
    project_id integer NOT NULL,
    id bigint NOT NULL,
    agent_name text NOT NULL,
    paths text[] NOT NULL,
    exclusive boolean NOT NULL,
    reason text,
    since timestamptz NOT NULL,
    alive_until timestamptz NOT NULL,
    refusal json,
    PRIMARY KEY (project_id, id)
  );

  CREATE TABLE agent_mail.stored_answers (
    project_id integer NOT NULL,
    key text COLLATE "C" NOT NULL,
    input_hash text NOT NULL,
    answer json NOT NULL,
    stored_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, key)
  );
  CREATE INDEX ON agent_mail.stored_answers (stored_at);

  CREATE TABLE agent_mail.tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash text NOT NULL UNIQUE,
    project_id integer,
    agent_name text,
    read_only boolean NOT NULL,
    label text,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
  );
`;

export class CreateSchema1798156800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const part of [LOG, PROJECTS_AND_AGENTS, MAIL, THREADS, FILES, OPERATIONAL]) {
      await runner.query(part);
    }
  }

  down(): Promise<void> {
    return Promise.reject(
      new Error('The first migration cannot be undone: it would drop the log.'),
    );
  }
}
