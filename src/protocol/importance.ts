export const IMPORTANCES = ['low', 'normal', 'high', 'urgent'] as const;

export type Importance = (typeof IMPORTANCES)[number];

/** Stored in read models, where it orders and filters. */
export function rankOf(importance: Importance): number {
  return IMPORTANCES.indexOf(importance);
}

/** For a list that may be cut short. Mail that is as pressing keeps its order. */
export const pressingFirst = <T extends { importance: Importance; ack_required: boolean }>(
  mail: T[],
): T[] =>
  mail.toSorted(
    (a, b) =>
      rankOf(b.importance) - rankOf(a.importance) ||
      Number(b.ack_required) - Number(a.ack_required),
  );
