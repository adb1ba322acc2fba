import { jest } from '@jest/globals';
import { paced } from '../../src/store/paced.js';

afterEach(() => jest.restoreAllMocks());

async function logOf(durations) {
  let now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const log = [];
  const db = { rows: async ({ text }) => log.push(text) };
  for await (const duration of paced(db, durations)) {
    now += duration;
    log.push(duration);
  }
  return log;
}

describe('paced work', () => {
  it('costs no round trip while it is short', async () => {
    expect(await logOf([30, 30, 30])).toEqual([30, 30, 30]);
  });

  it('sends a statement after each slice', async () => {
    expect(await logOf([60, 60, 60, 500, 1])).toEqual([60, 60, 'SELECT', 60, 500, 'SELECT', 1]);
  });
});
