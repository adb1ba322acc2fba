import type { Queryable } from './sql.js';

const SLICE_MS = 100;

/**
 * Goes through long work inside a transaction, with an empty statement after each slice. That gives
 * other calls a turn, and keeps PostgreSQL from ending the transaction as idle.
 */
export async function* paced<Step>(db: Queryable, steps: Iterable<Step>): AsyncGenerator<Step> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const step of steps) {
    yield step;
    if (performance.now() < sliceEnd) continue;
    await db.rows({ text: 'SELECT' });
    sliceEnd = performance.now() + SLICE_MS;
  }
}
