const FIRST_WINDOW = 2000;
const GROWTH = 8;
/** Past this many messages, the index is cheaper than reading them. */
const MOST_READ = 20_000;

/** A range of message ids to search. */
export interface Window {
  width: number;
  byIndex: boolean;
}

/**
 * The index gives every match of a word however old, which is quick only for a rare one. So the
 * newest messages are read, and if they show the word to be common, so are enough of the next.
 */
export function nextWindow(searched: number, found: number, wanted: number): Window {
  if (searched === 0) return { width: FIRST_WINDOW, byIndex: false };
  const enough = Math.ceil((1.5 * searched * wanted) / found);
  if (enough <= MOST_READ) return { width: enough - searched, byIndex: false };
  return { width: searched * GROWTH, byIndex: true };
}
