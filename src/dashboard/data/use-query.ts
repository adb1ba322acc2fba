import { useEffect, useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { route } from '../place/route.js';
import { whileLoading } from '../place/scrolling.js';
import { callsIn } from './api.js';
import { onChange, type Topic } from './changes.js';
import { coalesce } from './coalesce.js';
import { asFailure, type CallFailure } from './failure.js';

const RETRY_MS = 5000;

export interface Query<T> {
  /** Says what is read: a query with the same key is the same query. */
  key: unknown[];
  load: (call: Caller) => Promise<T>;
  /** The events that can change the answer. Any answer is read again after a gap or a redaction. */
  topics?: Topic[];
  /** For an answer that also changes with no event. */
  everyMs?: number;
  /** The timer goes on in a hidden tab. */
  worksHidden?: true;
  isOutsideProjects?: true;
  /** Shows the last key's answer until this one's arrives, so that the view keeps its focus. */
  keepsLastAnswer?: true;
}

/** Both are set when a refresh failed: the last answer stays on show. */
export interface Result<T> {
  data?: T;
  failure?: CallFailure;
}

/** Reads in the open project, and again whenever the answer may have changed. */
export function useQuery<T>(query: Query<T>): Result<T> {
  const project = query.isOutsideProjects ? undefined : route.peek().project;
  const key = JSON.stringify([project, query.key]);
  const [latest, setLatest] = useState<Result<T> & { key?: string }>({});

  useEffect(() => {
    const life = new AbortController();
    const call = callsIn(project, life.signal);
    const loaded = whileLoading();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = coalesce(async () => {
      clearTimeout(timer);
      const result = await query.load(call).then(
        (data): Result<T> => ({ data }),
        (error): Result<T> => ({ failure: asFailure(error) }),
      );
      loaded();
      if (life.signal.aborted) return;
      setLatest((last) => ({ key, data: last.key === key ? last.data : undefined, ...result }));
      const pause = result.failure ? RETRY_MS : query.everyMs;
      if (pause) timer = setTimeout(refreshWhenVisible, pause);
    }, life.signal);
    const refreshWhenVisible = (): void => {
      if (!document.hidden || query.worksHidden) return refresh();
      document.addEventListener('visibilitychange', refresh, { once: true, signal: life.signal });
    };

    refresh();
    const unsubscribe = onChange((topic) => {
      if (!topic || query.topics?.includes(topic)) refresh();
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
      life.abort();
    };
  }, [key]);

  return latest.key === key ? latest : { data: query.keepsLastAnswer && latest.data };
}
