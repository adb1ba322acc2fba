import { useEffect, useState } from 'preact/hooks';
import { useSettled } from '../data/use-settled.js';
import { replaceRoute, route } from './route.js';
import { visit } from './visit.js';

/** A filter's text, which is part of the address. That follows the typing, as browsers limit how often it may change. */
export function useFilterInAddress(): [text: string, setText: (text: string) => void] {
  const given = route.value.filter ?? '';
  const [text, setText] = useState(given);
  const settled = useSettled(text);
  useEffect(() => setText(given), [given, visit.value]);
  useEffect(() => {
    if (settled === text && text !== given)
      replaceRoute({ ...route.peek(), filter: text || undefined });
  }, [settled]);
  return [text, setText];
}
