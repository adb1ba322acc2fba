/**
 * Waits for reads that were begun together, and so share a round trip. Unlike `Promise.all` it
 * leaves none running, and throws the first failure in their order, as awaiting each in turn would.
 */
export async function together<T extends unknown[] | []>(
  reads: T,
): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  const results = await Promise.allSettled(reads);
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }) as { [K in keyof T]: Awaited<T[K]> };
}
