const SHORTEST_REST_MS = 1000;
const LONGEST_REST_MS = 5000;
/** A slow service is asked less often: the rest is this many times as long as the last run. */
const REST_PER_WORK = 4;

/**
 * Makes a function that runs `work` at once if it has rested, and otherwise once after the rest,
 * however often it was called meanwhile. No call is lost: a run always begins after it.
 */
export function coalesce(work: () => Promise<void>, stop: AbortSignal): () => void {
  let isWanted = false;
  let isBusy = false;
  const runWhileWanted = async (): Promise<void> => {
    isBusy = true;
    while (isWanted && !stop.aborted) {
      isWanted = false;
      const began = performance.now();
      await work();
      const earned = Math.min((performance.now() - began) * REST_PER_WORK, LONGEST_REST_MS);
      await new Promise((resolve) => setTimeout(resolve, Math.max(SHORTEST_REST_MS, earned)));
    }
    isBusy = false;
  };
  return () => {
    isWanted = true;
    if (!isBusy) void runWhileWanted();
  };
}
