import type { Instant } from '../common/time.js';
import { fieldProblem } from '../protocol/problem.js';
import type { RetryKey } from './call.js';
import { literal, replanned, select, sql, type Queryable, type Statement } from './sql.js';
import { StoredAnswer } from './store.entities.js';
import { insertRows, REPLACE, tableOf } from './tables.js';

const KEPT_FOR = sql`interval '24 hours'`;
const PRUNED_AT_ONCE = 5000;

const answers = tableOf(StoredAnswer);

type FirstAnswer = Pick<StoredAnswer, 'key' | 'input_hash' | 'answer'>;

/** The first answers to a batch's idempotency keys. They commit with the commands' events. */
export class StoredAnswers {
  private readonly added: FirstAnswer[] = [];

  private constructor(private readonly known: Map<string, FirstAnswer>) {}

  static async load(db: Queryable, projectId: number, keys: string[]): Promise<StoredAnswers> {
    if (keys.length === 0) return new StoredAnswers(new Map());
    const rows = await db.rows(sql`
      SELECT stored.* FROM unnest(${keys}::text[]) AS wanted, LATERAL (
        SELECT ${select(answers.key, answers.input_hash, answers.answer)} FROM ${answers}
        WHERE ${answers.project_id} = ${projectId} AND ${answers.key} = wanted
          AND ${answers.stored_at} > now() - ${KEPT_FOR} LIMIT 1
      ) stored`);
    return new StoredAnswers(new Map(rows.map((row) => [row.key, row])));
  }

  find({ key, inputHash }: RetryKey): FirstAnswer | undefined {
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
      answers,
      this.added.map((stored) => ({ ...stored, project_id, stored_at })),
      { input_hash: REPLACE, answer: REPLACE, stored_at: REPLACE },
    );
  }
}

export async function pruneStoredAnswers(db: Queryable): Promise<void> {
  const pruneSome = replanned(sql`
    DELETE FROM ${answers} WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM ${answers} WHERE ${answers.stored_at} <= now() - ${KEPT_FOR}
      LIMIT ${literal(PRUNED_AT_ONCE)} FOR UPDATE SKIP LOCKED
    )) RETURNING ${answers.project_id}`);
  while ((await db.rows(pruneSome)).length === PRUNED_AT_ONCE);
}
