import type { Endpoint } from '../service-client/endpoint.js';
import { readHealth } from '../service-client/health.js';
import { withProgress } from './views/progress.js';

const ASK_EVERY_MS = 1000;

/** Shows that `work` goes on, and how far it is if health has a warning with the title as its code. */
export async function withServiceProgress<T>(
  endpoint: Endpoint,
  title: string,
  work: Promise<T>,
): Promise<T> {
  const done = new AbortController();
  let [status, isAsking] = [title, false];
  const ask = async (): Promise<void> => {
    if (isAsking) return;
    isAsking = true;
    const health = await readHealth(endpoint, { signal: done.signal, revivalMs: 0 }).catch(
      () => {},
    );
    const news = health?.warnings?.find(({ code }) => code === title.toLowerCase());
    [status, isAsking] = [news?.detail ?? status, false];
  };
  const timer = setInterval(() => void ask(), ASK_EVERY_MS);
  try {
    return await withProgress(() => status, work);
  } finally {
    clearInterval(timer);
    done.abort();
  }
}
