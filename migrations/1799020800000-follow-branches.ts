import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = `
  ALTER TABLE agent_mail.deliveries ADD withdrawn boolean;

  CREATE TABLE agent_mail.premises (
    project_id integer NOT NULL,
    message_id bigint NOT NULL,
    place smallint NOT NULL,
    agent_name text NOT NULL,
    kind text NOT NULL,
    id bigint,
    name text,
    until timestamptz NOT NULL,
    PRIMARY KEY (project_id, message_id, place)
  );

  CREATE TABLE agent_mail.collision_sides (
    project_id integer NOT NULL,
    key text NOT NULL,
    path_key text NOT NULL,
    other text NOT NULL,
    path text NOT NULL,
    kind text NOT NULL,
    lines json NOT NULL,
    seen_by text,
    told json NOT NULL,
    due_at timestamptz,
    PRIMARY KEY (project_id, key, path_key, other)
  );
  CREATE INDEX sides_by_other ON agent_mail.collision_sides ((project_id + 0), other);
  CREATE INDEX sides_due ON agent_mail.collision_sides ((project_id * 1), due_at) WHERE due_at IS NOT NULL`;

/** Each collision becomes a row, with those who had been told of it. */
const COLLISIONS = `
  INSERT INTO agent_mail.collision_sides
  SELECT project_id, key, left(encode(sha256(convert_to(side.path, 'UTF8')), 'hex'), 24), coalesce(side.other, ''),
         side.path, side.kind, side.lines, side.seen_by, coalesce(known.told, '{}'), NULL
  FROM agent_mail.change_reports report
  CROSS JOIN json_to_recordset(collisions) side (kind text, path text, lines json, other text, seen_by text)
  LEFT JOIN LATERAL (
    SELECT kind, path, other, json_object_agg("to", 0) AS told
    FROM json_to_recordset(report.told) told (kind text, path text, other text, "to" text) GROUP BY 1, 2, 3
  ) known ON (known.kind, known.path, coalesce(known.other, '')) = (side.kind, side.path, coalesce(side.other, ''))
  WHERE NOT has_landed
  ON CONFLICT DO NOTHING`;

const REPORTS = `
  ALTER TABLE agent_mail.change_reports
    ADD checkout_id text,
    ADD unattended text,
    ADD head text,
    ADD pushed boolean NOT NULL DEFAULT false,
    ADD commits text[] NOT NULL DEFAULT '{}',
    ADD formerly text[] NOT NULL DEFAULT '{}',
    ADD uncommitted text[] NOT NULL DEFAULT '{}',
    ADD settled text[] NOT NULL DEFAULT '{}',
    ADD ended_by text;
  UPDATE agent_mail.change_reports SET ended_by = 'landing' WHERE has_landed;
  ALTER TABLE agent_mail.change_reports
    ALTER pushed DROP DEFAULT,
    ALTER commits DROP DEFAULT,
    ALTER formerly DROP DEFAULT,
    ALTER uncommitted DROP DEFAULT,
    ALTER settled DROP DEFAULT,
    DROP has_landed,
    DROP collisions,
    DROP told`;

export class FollowBranches1799020800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statements of [TABLES, COLLISIONS, REPORTS]) await runner.query(statements);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
