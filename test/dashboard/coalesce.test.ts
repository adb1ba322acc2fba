import { jest } from '@jest/globals';
import { coalesce } from '../../src/dashboard/data/coalesce.js';

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

/** When each run began, for work of this length that is asked for every 10 ms for 2.5 s. */
async function runsUnderFlood(workMs, stop = new AbortController().signal) {
  const began = [];
  const ask = coalesce(async () => {
    began.push(Date.now());
    if (workMs) await new Promise((resolve) => setTimeout(resolve, workMs));
  }, stop);
  while (Date.now() < 2500) {
    ask();
    await jest.advanceTimersByTimeAsync(10);
  }
  await jest.advanceTimersByTimeAsync(60_000);
  return began;
}

test('a flood causes a run at once, one a second, and one after its end', async () => {
  expect(await runsUnderFlood(0)).toEqual([0, 1000, 2000, 3000]);
});

test('slow work is run less often', async () => {
  expect(await runsUnderFlood(400)).toEqual([0, 2000, 4000]);
});

test('nothing runs after the stop', async () => {
  const life = new AbortController();
  setTimeout(() => life.abort(), 1500);
  expect(await runsUnderFlood(0, life.signal)).toEqual([0, 1000]);
});
