/** A short name for a value. Loading `node:crypto` would slow a hook. */
export function digestOf(value: unknown): string {
  let hash = 0;
  for (const byte of Buffer.from(JSON.stringify(value))) hash = (Math.imul(hash, 31) + byte) | 0;
  return (hash >>> 0).toString(36);
}
