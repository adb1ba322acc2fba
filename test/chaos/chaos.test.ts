import { describeWith } from '../support/suites.js';
import { runChaos } from './run.js';

for (const [title, program, embedded] of [
  ['chaos on PostgreSQL', 'initdb', false],
  ['chaos on the embedded database', 'prlimit', true],
]) {
  describeWith([program], title, () => {
    it('breaks no promise under one fault of each kind', async () => {
      const { confirmed, retries, breaches } = await runChaos({ seconds: 15, seed: 1, embedded });
      expect(Object.entries(breaches).filter(([, found]) => found.length > 0)).toEqual([]);
      expect(Math.min(confirmed, retries)).toBeGreaterThan(20);
    }, 300_000);
  });
}
