import type { MigrationInterface, QueryRunner } from 'typeorm';

const REFUSALS = `
  CREATE TABLE agent_mail.refusals (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    reservation_id bigint NOT NULL,
    path text NOT NULL,
    kind text NOT NULL,
    exclusive boolean NOT NULL,
    holder text COLLATE "C" NOT NULL,
    held_path text NOT NULL,
    refused_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, agent_name, reservation_id, path)
  );
`;

/** Filled in here, which is quick, where a rebuild would stop calls. */
const FORCED = `
  ALTER TABLE agent_mail.holds ADD forced_by text, ADD forced_reason text;
  UPDATE agent_mail.holds SET forced_by = event.agent_name, forced_reason = event.data ->> 'reason'
  FROM agent_mail.events event
  WHERE event.type = 'reservation.released' AND event.data ->> 'cause' = 'forced'
    AND holds.project_id = event.project_id AND holds.id = (event.data -> 'reservation' ->> 'id')::bigint
    AND holds.ended_by = 'released';
`;

/** The projection has a new revision, which fills it again. */
const QUESTIONS = `
  TRUNCATE agent_mail.open_questions;
  ALTER TABLE agent_mail.open_questions ADD importance_rank smallint NOT NULL, ADD is_answer boolean NOT NULL;
`;

export class AddRefusalsAndCauses1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const part of [REFUSALS, FORCED, QUESTIONS]) await runner.query(part);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
