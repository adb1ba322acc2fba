export const IMPORTANCES = ['low', 'normal', 'high', 'urgent'] as const;

export type Importance = (typeof IMPORTANCES)[number];

/** Stored in read models, where it orders and filters. */
export function rankOf(importance: Importance): number {
  return IMPORTANCES.indexOf(importance);
}
