import { useEffect, useState } from 'preact/hooks';

const SETTLE_MS = 200;

/** The value once it has rested, so that typing does not make a call for each key. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
