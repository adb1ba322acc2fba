import { isUnavailable, Problem } from '../protocol/problem.js';
import type { BatchTransaction } from './batch-transaction.js';
import type { Command } from './command.js';
import type { Statement } from './sql.js';
import type { StoredAnswers } from './stored-answers.js';

/** Keeps the transaction's clock fresh, and its idle time far from the server's time-out. */
const BATCH_MILLISECONDS = 250;

export type CommandResult = { answer: unknown } | { refusal: Error };

async function decide(
  tx: BatchTransaction,
  command: Command,
  stored: StoredAnswers,
): Promise<CommandResult> {
  const { retry } = command;
  try {
    await command.assumptions?.confirm(tx);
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
  stored: StoredAnswers,
): Promise<DecidedBatch> {
  const deadline = performance.now() + BATCH_MILLISECONDS;
  const results: CommandResult[] = [];
  for (const command of commands) {
    results.push(await decide(tx, command, stored));
    if (performance.now() > deadline) break;
  }
  return { results, saveAnswers: stored.save(tx.projectId, tx.now) };
}
