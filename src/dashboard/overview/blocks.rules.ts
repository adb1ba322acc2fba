import type { Refusal } from '../../files/files.answers.js';
import type { ListedWaiter } from '../data/queries.js';

export type Block = { key: string } & ({ waiter: ListedWaiter } | { refusals: Refusal[] });

/** Those in line, and then those who were turned away. A wait stands for the refusal that led to it. */
export function blocksOf(waiters: ListedWaiter[], refusals: Refusal[]): Block[] {
  const awaited = new Set(
    waiters.flatMap(({ agent_name, blocked_by }) =>
      blocked_by.map(({ reservation_id }) => `${agent_name} ${reservation_id}`),
    ),
  );
  const alike = Map.groupBy(
    refusals.filter(
      ({ agent_name, reservation_id }) => !awaited.has(`${agent_name} ${reservation_id}`),
    ),
    ({ agent_name, kind, holder, is_blocked }) => `${agent_name} ${kind} ${holder} ${is_blocked}`,
  );
  return [
    ...waiters.map((waiter) => ({ key: `${waiter.agent_name} ${waiter.since}`, waiter })),
    ...[...alike].map(([key, own]) => ({ key, refusals: own })),
  ];
}
