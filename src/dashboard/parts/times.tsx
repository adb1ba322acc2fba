import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { now } from '../data/clock.js';
import { duration, fullTime } from './wording.js';

const JUST_NOW_MS = 10_000;

interface Props {
  time: string;
}

/** The text is a signal, so a tick of the clock touches only the words that changed. */
function Ticking({ time, words }: Props & { words: (elapsed: number) => string }): VNode {
  const [text, title] = useMemo(
    () => [computed(() => words(now.value - Date.parse(time))), fullTime(time)],
    [time],
  );
  return (
    <time dateTime={time} title={title}>
      {text}
    </time>
  );
}

export const Ago = ({ time }: Props): VNode => (
  <Ticking time={time} words={(past) => (past < JUST_NOW_MS ? 'now' : `${duration(past)} ago`)} />
);

export const Since = ({ time }: Props): VNode => (
  <Ticking time={time} words={(past) => (past < JUST_NOW_MS ? 'now' : `for ${duration(past)}`)} />
);

export const TimeLeft = ({ time }: Props): VNode => (
  <Ticking time={time} words={(past) => (past < 0 ? `${duration(-past)} left` : 'expired')} />
);
