import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { stored } from '../data/stored.js';
import { aimScroll, isAiming, stopAiming } from './scrolling.js';

const VISITS_KEPT = 50;

/** One entry of the browser's history. */
interface Visit {
  id: string;
  /** The reader has come back to it, and to the place where they were. */
  isReturn: boolean;
}

const visits = stored<Record<string, Record<string, unknown>>>('visits');

export const keptIn = <T>({ id }: Visit, name: string): T | undefined =>
  visits.peek()?.[id]?.[name] as T | undefined;

export function keepIn({ id }: Visit, name: string, value: unknown): void {
  const { [id]: own, ...others } = visits.peek() ?? {};
  if (own?.[name] === value) return;
  const recent = Object.entries(others).slice(-VISITS_KEPT);
  visits.value = { ...Object.fromEntries(recent), [id]: { ...own, [name]: value } };
}

function begin(): Visit {
  const known = (history.state as { visit?: string } | null)?.visit;
  const begun = { id: known ?? `at ${Date.now()} ${performance.now()}`, isReturn: false };
  if (!known) history.replaceState({ visit: begun.id }, '');
  const top = keptIn<number>(begun, 'scroll');
  stopAiming();
  if (top === undefined) scrollTo(0, 0);
  else aimScroll(() => scrollTo(0, top));
  return { ...begun, isReturn: top !== undefined };
}

// The browser would scroll before the view has its answers, and so its height.
history.scrollRestoration = 'manual';

export const visit = signal(begin());

/** Called when the address has changed to another entry's. */
export const arrive = (): void => void (visit.value = begin());

addEventListener('scroll', () => isAiming() || keepIn(visit.peek(), 'scroll', scrollY));

/** As `useState`, but Back, Forward and a reload bring the value back. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const here = visit.value;
  const [last, setLast] = useState(initial);
  const value = keptIn<T>(here, name) ?? last;
  useEffect(() => {
    setLast(value);
    if (value !== initial) keepIn(here, name, value);
  }, [here]);
  const set = (next: T): void => {
    keepIn(here, name, next);
    setLast(next);
  };
  return [value, set];
}
