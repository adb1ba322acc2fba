import type { RetryKey } from '../core/operation.js';
import { isUnavailable, Problem } from '../core/problem.js';
import type { BatchTransaction } from './batch-transaction.js';
import type { Statement } from './sql.js';
import { StoredAnswers } from './stored-answers.js';
import type { Transaction } from './transaction.js';

/** Keeps the transaction's clock fresh, and its idle time far from the server's time-out. */
const BATCH_MILLISECONDS = 250;

export interface Command<T = unknown> {
  /** Reads and records through the transaction only. It may run again if its batch fails. */
  run(tx: Transaction): Promise<T>;
  bytes?: number;
  retry?: RetryKey;
  /** Whether this answer is the one to repeat for the retry key; by default every answer is. */
  isFinal?(answer: T): boolean;
}

export type CommandResult = { answer: unknown } | { refusal: Error };

async function decide(
  tx: BatchTransaction,
  command: Command,
  stored: StoredAnswers,
): Promise<CommandResult> {
  const { retry } = command;
  try {
    const first = retry && stored.find(retry);
    if (first) return { answer: first.answer };
    const answer = await tx.attempt((scoped) => command.run(scoped));
    if (retry && (command.isFinal?.(answer) ?? true)) stored.add(retry, answer);
    return { answer };
  } catch (error) {
    // Anything but a refusal may have aborted the transaction, so it fails the batch.
    if (error instanceof Problem && !isUnavailable(error)) return { refusal: error };
    throw error;
  }
}

export interface DecidedBatch {
  /** One for each command that was run, in order. A slow batch leaves the rest for the next. */
  results: CommandResult[];
  saveAnswers: Statement[];
}

export async function decideBatch(
  tx: BatchTransaction,
  commands: Command[],
): Promise<DecidedBatch> {
  const keys = commands.flatMap(({ retry }) => retry?.key ?? []);
  const stored = await StoredAnswers.load(tx.reading(), tx.projectId, keys);
  const deadline = performance.now() + BATCH_MILLISECONDS;
  const results: CommandResult[] = [];
  for (const command of commands) {
    results.push(await decide(tx, command, stored));
    if (performance.now() > deadline) break;
  }
  return { results, saveAnswers: stored.save(tx.projectId, tx.now) };
}
