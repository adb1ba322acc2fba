import fc from 'fast-check';
import { summarise } from '../../src/threads/summary.rules.js';

function summaryOf(bodies, { names = ['api', 'web'], actionItems = [], subject = 'Plan' } = {}) {
  const thread = {
    thread_id: 'plan',
    subject,
    participants: names,
    owes_reply: Object.fromEntries(names.map((name) => [name, true])),
    importance_rank: 1,
    message_count: bodies.length,
  };
  const messages = bodies.map((body_md, index) => ({
    id: index + 1,
    subject,
    body_md,
    to: names,
    cc: [],
  }));
  return summarise({
    thread,
    messages,
    actionItems,
    awaitingAck: names.map((agent_name) => ({ message_id: 1, agent_name })),
  });
}

describe('a summary', () => {
  it('given prose, a list and code, takes its points from the first two', () => {
    const { key_points, files_mentioned, truncated } = summaryOf([
      'We chose JWT.\n\n- Keys are in `src/auth/keys.ts`\n\n```\n- not this\n```',
    ]);
    expect(key_points.map(({ text }) => text)).toEqual([
      'We chose JWT.',
      expect.stringContaining('Keys are in'),
    ]);
    expect([files_mentioned, truncated]).toEqual([['src/auth/keys.ts'], false]);
  });

  it('given routes, addresses and products, takes none for a file', () => {
    const prose =
      'POST /checkout/intents and/or https://example.com/a.html in Node.js; see ./build, 修改src/登录.ts文件.';
    expect(summaryOf([prose]).files_mentioned).toEqual(['./build', 'src/登录.ts']);
  });

  it('given names without a folder, takes those with a familiar extension for files', () => {
    expect(summaryOf(['Run schema.sql, then seed.sh, on this.db.']).files_mentioned).toEqual([
      'schema.sql',
      'seed.sh',
    ]);
  });

  it('given too much, drops points and finished items before open ones', () => {
    const actionItems = Array.from({ length: 60 }, (_, id) => ({
      text: `${id} ${'item '.repeat(30)}`,
      done: id >= 20,
      message_id: 1,
    }));
    const summary = summaryOf(
      actionItems.map(({ text }) => `Point ${text}`),
      { actionItems },
    );
    expect(summary.action_items.filter(({ done }) => !done)).toHaveLength(20);
    expect(summary.truncated).toBe(true);
  });

  it('given any thread, stays under 8 KB', () => {
    const wide = fc.constantFrom('a', '文', '𠮷', '"', '\u0001');
    fc.assert(
      fc.property(
        wide,
        fc.integer({ min: 1, max: 500 }),
        fc.integer({ min: 1, max: 50 }),
        (character, agents, count) => {
          const names = Array.from({ length: agents }, (_, id) => `${id}${'𠮷'.repeat(60)}`);
          const bodies = Array.from(
            { length: count },
            (_, id) => `- ${id} src/${id}.ts ${character.repeat(900)}`,
          );
          const actionItems = bodies.map((text) => ({ text, done: false, message_id: 1 }));
          const summary = summaryOf(bodies, {
            names,
            actionItems,
            subject: character.repeat(2000),
          });
          expect(Buffer.byteLength(JSON.stringify(summary))).toBeLessThan(8192);
        },
      ),
      { numRuns: 40 },
    );
  });
});
