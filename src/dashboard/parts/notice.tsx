import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Warning } from '../../core/shapes.js';

const SHOWN_MS = 4000;
const READING_MS_PER_CHARACTER = 50;

const text = signal('');
const alarms = signal<{ about: string; words: string }[]>([]);
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says briefly what an action did. */
export function notify(done: string, warnings: Warning[] = []): void {
  const words = [done, ...warnings.map(({ detail }) => detail)].join(' ');
  text.value = words;
  clearTimeout(timer);
  timer = setTimeout(() => (text.value = ''), SHOWN_MS + words.length * READING_MS_PER_CHARACTER);
}

export const endAlarm = (about: string): void =>
  void (alarms.value = alarms.value.filter((each) => each.about !== about));

/** Says what went wrong, until the person has seen it or done the same thing with success. */
export function alarm(about: string, words: string): void {
  endAlarm(about);
  alarms.value = [...alarms.value, { about, words }];
}

export const Notice = (): VNode => (
  <div class="notice" role="status">
    {alarms.value.map(({ about, words }) => (
      <div class="failure line" role="alert">
        <span class="grow">{words}</span>
        <button onClick={() => endAlarm(about)}>Dismiss</button>
      </div>
    ))}
    {text.value && <p>{text.value}</p>}
  </div>
);
