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
    sender_name: 'lead',
    to: names,
    cc: [],
  }));
  return summarise({
    thread,
    messages,
    actionItems,
    questions: names.slice(0, 50).map((agent_name) => ({ message_id: 1, agent_name })),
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

describe('the key points', () => {
  const pointsOf = (...bodies) => summaryOf(bodies).key_points.map(({ text }) => text);
  const chatter = 'abcdefghijkl'.split('').map((letter) => `I have read the module ${letter}x.`);

  it.each([
    'Decision: carts go in Postgres.',
    'Scratch that, use Postgres.',
    "Let's go with Postgres.",
    'Postgres instead of Redis.',
    'BLOCKED: the design is missing.',
    "I can't proceed without the key.",
    'LGTM',
    'Changes requested: the lock is missing.',
    '决定：购物车改用 Postgres。',
    '卡住了，缺少设计稿。',
    '评审通过，可以合并。',
    '看过了，没问题，通过。',
    'Redis 方案作废。',
    'I need the password before I can go on.',
    'Status: blocked on the design.',
  ])('begin with %j, whatever follows', (text) => {
    const points = pointsOf('Here is the plan.', text, ...chatter);
    expect([points.length, ...points.slice(0, 2)]).toEqual([10, text, 'Here is the plan.']);
  });

  it.each([
    'No blockers so far.',
    'Have we decided?',
    'It is a non-blocking call.',
    'Run `git revert` or `reverted`.',
    '目前没有阻塞。',
    'Status: waiting for CI.',
    '进度：按钮颜色改成蓝色。',
    '登录页要不要改成蓝色',
    '## Blockers\n\nNone.',
  ])('take %j for nothing of weight', (text) => {
    expect(pointsOf('Here is the plan.', text, ...chatter)[0]).toBe('Here is the plan.');
  });

  it('put the newer decision first, and drop the oldest of too many', () => {
    const decisions = 'abcdefghijkl'.split('').map((letter) => `We decided on ${letter}x.`);
    expect(pointsOf(...decisions)).toEqual(decisions.slice(2).reverse());
  });

  it('keep each sort of weighty point, however many of another come later', () => {
    const first = ['Decision: Postgres.', 'Blocked: no key.', 'Approved.'];
    const waits = 'abcdefghijkl'.split('').map((letter) => `I am waiting for ${letter}x.`);
    expect(pointsOf(...first, ...waits).slice(7)).toEqual(first.toReversed());
  });

  it('keep blockers that differ by a number', () => {
    const blockers = [3, 7, 9].map((id) => `Blocked on task ${id}.`);
    expect(pointsOf(...blockers)).toEqual(blockers.toReversed());
  });

  it.each([
    ['Decision: carts go in Redis.', 'Redis loses data, so Postgres gets the carts.'],
    ['决定：购物车存 Redis。', '购物车还是放 Postgres。'],
  ])('keep with %j the later prose on its subject', (decision, later) => {
    expect(pointsOf(decision, later, ...chatter).slice(0, 2)).toEqual([decision, later]);
  });

  it('take what stands under a heading or a label, and the end of a long paragraph', () => {
    const long = `${'This is background. '.repeat(20)}So we chose Kafka.`;
    expect(
      pointsOf(
        'Hi',
        '## Decisions\n\n- Postgres\n\n**Blockers:**\n- No key',
        long,
        ...chatter,
      ).slice(0, 3),
    ).toEqual(['So we chose Kafka.', 'Postgres', 'No key']);
  });

  it.each([
    'Got it, thanks!',
    'Thanks, api!',
    'OK 👍',
    'Sounds good. Will do.',
    'Thank you for the update',
    '收到，谢谢！',
    '好的',
    '辛苦了',
    'OK thanks!',
    'Sounds good to me, will do that.',
    'Awesome, thanks for all the hard work everyone!',
    '好的，收到，马上处理。',
    '感谢反馈！',
    '👍',
  ])('leave out %j', (text) =>
    expect(pointsOf('Here is the plan.', text)).toEqual(['Here is the plan.']),
  );

  it('keep what comes with a courtesy', () => {
    expect(pointsOf('Thanks! The port is 3000. Cheers.', '好的。端口是 3000。')).toEqual([
      'The port is 3000.',
      '端口是 3000。',
    ]);
  });

  it('have the newest of lines that repeat, and of lines of progress', () => {
    const steps = [1, 2, 3].map((step) => `Batch ${step} ran at ${step}f00d1a.`);
    expect(
      pointsOf('Use pnpm.', ...steps, 'use pnpm', 'Status: on users', '进度：正在迁移订单'),
    ).toEqual([steps[2], 'use pnpm', '进度：正在迁移订单']);
  });
});
