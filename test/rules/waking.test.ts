import { isHourSpent, isThreadSpent, wakeBy } from '../../src/cli/waking/wake.rules.js';
import { range } from '../support/processes.js';

const MINUTE = 60_000;
const inThread = (thread_id) => ({ thread_id });

test('all mail wakes an agent at most 30 times in any hour', () => {
  const wakes = [];
  for (const minute of range(120)) {
    if (!isHourSpent(wakes, minute * MINUTE))
      wakes.push(wakeBy([inThread(`${minute}`)], minute * MINUTE));
  }
  expect(wakes.map(({ at }) => at / MINUTE)).toEqual([
    ...range(30),
    ...range(30).map((at) => at + 60),
  ]);
});

test('a burst counts once against each of its threads', () => {
  const wakes = range(5).map((at) => wakeBy(['a', 'a', at < 4 ? 'b' : 'c'].map(inThread), at));
  expect(['a', 'b', 'c'].map((thread) => isThreadSpent(wakes, inThread(thread)))).toEqual([
    true,
    false,
    false,
  ]);
});
