import type { RetryKey } from '../core/operation.js';
import { fieldProblem } from '../core/problem.js';
import type { Instant } from '../core/time.js';
import { insertRows, type Sql, type Statement } from './sql.js';

const KEPT_FOR = `interval '24 hours'`;
const PRUNED_AT_ONCE = 5000;

interface StoredAnswer {
  key: string;
  input_hash: string;
  answer: unknown;
}

/** The first answers to a batch's idempotency keys. They commit with the commands' events. */
export class StoredAnswers {
  private readonly added: StoredAnswer[] = [];

  private constructor(private readonly known: Map<string, StoredAnswer>) {}

  static async load(sql: Sql, projectId: number, keys: string[]): Promise<StoredAnswers> {
    if (keys.length === 0) return new StoredAnswers(new Map());
    const rows = await sql.rows<StoredAnswer>({
      text: `
        SELECT stored.* FROM unnest($2::text[]) AS wanted (key), LATERAL (
          SELECT key, input_hash, answer FROM agent_mail.stored_answers
          WHERE project_id = $1 AND key = wanted.key AND stored_at > now() - ${KEPT_FOR} LIMIT 1
        ) stored`,
      values: [projectId, keys],
    });
    return new StoredAnswers(new Map(rows.map((row) => [row.key, row])));
  }

  find({ key, inputHash }: RetryKey): StoredAnswer | undefined {
    const stored = this.known.get(key);
    if (stored && stored.input_hash !== inputHash) {
      throw fieldProblem(
        'idempotency_mismatch',
        'idempotency_key',
        'This idempotency_key was already used with other input.',
        'Use a new key for a new call, or repeat the first call exactly.',
      );
    }
    return stored;
  }

  add({ key, inputHash }: RetryKey, answer: unknown): void {
    const stored = { key, input_hash: inputHash, answer };
    this.known.set(key, stored);
    this.added.push(stored);
  }

  save(project_id: number, stored_at: Instant): Statement[] {
    return insertRows(
      'stored_answers',
      this.added.map((stored) => ({ ...stored, project_id, stored_at })),
      `ON CONFLICT (project_id, key) DO UPDATE
       SET input_hash = excluded.input_hash, answer = excluded.answer, stored_at = excluded.stored_at`,
    );
  }
}

export async function pruneStoredAnswers(sql: Sql): Promise<void> {
  const text = `
    DELETE FROM agent_mail.stored_answers WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM agent_mail.stored_answers WHERE stored_at <= now() - ${KEPT_FOR}
      LIMIT ${PRUNED_AT_ONCE} FOR UPDATE SKIP LOCKED
    )) RETURNING project_id`;
  while ((await sql.rows({ text })).length === PRUNED_AT_ONCE);
}
