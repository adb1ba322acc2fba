import type { MigrationInterface, QueryRunner } from 'typeorm';

const REFUSALS = `
  CREATE TABLE agent_mail.refusals (
    project_id integer NOT NULL,
    agent_name text COLLATE "C" NOT NULL,
    reservation_id bigint NOT NULL,
    kind text NOT NULL,
    paths text[] NOT NULL,
    holder text COLLATE "C" NOT NULL,
    held_path text NOT NULL,
    refused_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, agent_name, reservation_id)
  );
`;

/** Filled in here, which is quick, where a rebuild would stop calls. */
const COLUMNS = `
  ALTER TABLE agent_mail.holds ADD forced_by text, ADD forced_reason text;
  UPDATE agent_mail.holds SET forced_by = event.agent_name, forced_reason = event.data ->> 'reason'
  FROM agent_mail.events event
  WHERE event.type = 'reservation.released' AND event.data ->> 'cause' = 'forced'
    AND holds.project_id = event.project_id AND holds.id = (event.data -> 'reservation' ->> 'id')::bigint
    AND holds.ended_by = 'released';

  ALTER TABLE agent_mail.open_questions ADD importance_rank smallint NOT NULL DEFAULT 0;
  UPDATE agent_mail.open_questions question SET importance_rank = delivery.importance_rank
  FROM agent_mail.deliveries delivery
  WHERE (delivery.project_id, delivery.agent_name, delivery.message_id)
      = (question.project_id, question.agent_name, question.message_id);
  ALTER TABLE agent_mail.open_questions ALTER importance_rank DROP DEFAULT;
`;

export class AddRefusals1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const part of [REFUSALS, COLUMNS]) await runner.query(part);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
