import type { MigrationInterface, QueryRunner } from 'typeorm';
import { landmarksV2 } from './landmarks-v2.js';

/** Each index has its own way to write `project_id`, so that no other query can be planned onto it. */
const INDEXES = `
  DROP INDEX agent_mail.holds_by_prefix;
  CREATE INDEX holds_by_prefix ON agent_mail.holds ((project_id + 0), (landmarks <> ''), prefix, suffix)
    WHERE ended_at IS NULL;
  CREATE INDEX holds_by_landmarks ON agent_mail.holds ((project_id / 1), landmarks) WHERE landmarks <> '';

  CREATE INDEX holds_by_length ON agent_mail.holds (
    (project_id * 1),
    least(ceil(ln(greatest(date_part('epoch', least(ended_at, expires_at) - from_at) * 1000, 1))), 21),
    from_at
  );
  CREATE INDEX holds_by_block ON agent_mail.holds ((project_id - 0), (id / 256), from_at);

  CREATE INDEX agents_by_name ON agent_mail.agents (project_id, name COLLATE "C");
`;

/**
 * Only open reservations have landmarks, so this is quick, where a rebuild would stop every call.
 * A release that finds other landmarks raises the projection's revision, which makes them anew.
 */
async function fillLandmarks(runner: QueryRunner): Promise<void> {
  const open = (await runner.query(
    `SELECT DISTINCT path FROM agent_mail.holds WHERE ended_by IS NULL AND path ~ '[*?[]'`,
  )) as { path: string }[];
  const found = open.map(({ path }) => ({ path, landmarks: landmarksV2(path) }));
  await runner.query(
    `UPDATE agent_mail.holds SET landmarks = found.landmarks
     FROM json_to_recordset($1) AS found (path text, landmarks text)
     WHERE ended_by IS NULL AND holds.path = found.path`,
    [JSON.stringify(found)],
  );
}

export class IndexReservations1798329600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE agent_mail.holds ADD landmarks text COLLATE "C" NOT NULL DEFAULT '';
      ALTER TABLE agent_mail.holds ALTER landmarks DROP DEFAULT`);
    await fillLandmarks(runner);
    await runner.query(INDEXES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('This migration cannot be undone: restore a backup.'));
  }
}
