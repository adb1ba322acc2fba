import { signal } from '@preact/signals';
import type { VNode } from 'preact';

const SHOWN_MS = 4000;
const READING_MS_PER_CHARACTER = 50;

const text = signal('');
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says briefly what an action did. */
export function notify(words: string): void {
  text.value = words;
  clearTimeout(timer);
  timer = setTimeout(() => (text.value = ''), SHOWN_MS + words.length * READING_MS_PER_CHARACTER);
}

export const Notice = (): VNode => (
  <div class="notice" role="status">
    {text.value && <p>{text.value}</p>}
  </div>
);
