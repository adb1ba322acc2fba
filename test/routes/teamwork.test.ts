import { outcomeOf } from '../support/client.js';
import { range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('working as a team', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('lead', 'api', 'web')));
  afterEach(async () =>
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] }),
  );

  const start = (agent_name, more) => project.post('session/start', { agent_name, ...more });
  const end = (agent_name) => project.post('session/end', { agent_name });

  describe('an agent that ends', () => {
    it('owing acks has each sender told once, of all its subjects', async () => {
      for (const subject of ['Port?', 'Schema?'])
        await project.send('lead', 'api', { subject, ack_required: true });
      await project.send('web', 'api', { subject: 'Colour?', ack_required: true });
      await project.send('web', 'lead', { cc: 'api', subject: 'A copy', ack_required: true });
      await project.post('mail/ack', {
        agent_name: 'api',
        message_id: (await project.send('web', 'api', { ack_required: true })).id,
      });
      await end('api');
      await start('api');
      await end('api');
      expect((await project.inbox('lead', { from: 'agent-mail' })).messages).toMatchObject([
        { importance: 'high', body_md: expect.stringMatching(/#1 `Port\?`\n- #2 `Schema\?`/) },
      ]);
      expect(await project.subjects('web')).toEqual(['api ended without acknowledging: Colour?']);
    });

    it('is named in a warning to whoever writes or replies to it', async () => {
      const { id } = await project.send('api', 'lead');
      await end('api');
      const sent = await project.trySend('lead', 'web', { cc: 'API', strict: true });
      const replied = await project.tryPost('mail/reply', {
        sender_name: 'lead',
        message_id: id,
        body_md: 'Yes',
      });
      for (const { body } of [sent, replied])
        expect(body.warnings).toMatchObject([{ code: 'recipient_ended' }]);
    });
  });

  it('a mistyped name is never taken for that of the caller', async () => {
    await project.reserve('lead', 'a.ts');
    const answers = [
      await project.tryPost('files/handoff', { agent_name: 'lead', to: 'leadd', subject: 'Yours' }),
      await project.trySend('lead', 'leads', { strict: true }),
      await project.trySend('lead', 'leader'),
      await project.tryPost('tasks/create', { agent_name: 'lead', to: 'lead2', subject: 'Yours' }),
    ];
    expect(answers.filter(({ text }) => /Did you mean/.test(text))).toEqual([]);
    expect((await project.trySend('api', 'leaf')).text).toContain('Did you mean');
  });

  it('a reply acknowledges only when asked to', async () => {
    const { id: message_id } = await project.send('lead', ['api', 'web'], { ack_required: true });
    await project.post('mail/reply', {
      sender_name: 'api',
      message_id,
      body_md: 'Done',
      ack: 'true',
    });
    await project.post('mail/reply', { sender_name: 'web', message_id, body_md: 'Soon' });
    const { receipts } = await project.get(`mail/messages/${message_id}`);
    expect(receipts.map(({ acked_at }) => acked_at !== null)).toEqual([true, false]);
  });

  it.each(['files/renew', 'files/reserve'])(
    '%s shortens a reservation only when given a time',
    async (route) => {
      const secondsLeft = async (input) => {
        const { reservations } = await project.post(route, {
          agent_name: 'api',
          paths: 'a.ts',
          ...input,
        });
        return Math.round((Date.parse(reservations[0].expires_at) - Date.now()) / 600_000) * 600;
      };
      await project.reserve('api', 'a.ts', { ttl_seconds: 7200 });
      expect([
        await secondsLeft({}),
        await secondsLeft({ ttl_seconds: null }),
        await secondsLeft({ ttl_seconds: 3600 }),
        await secondsLeft({ ttl_seconds: 600 }),
        await secondsLeft({}),
      ]).toEqual([7200, 7200, 3600, 600, 3600]);
    },
  );

  describe('a pinned message', () => {
    const unpin = (message_id) => project.tryPost('mail/unpin', { agent_name: 'lead', message_id });
    const pinned = async () => (await start('late')).pinned.map(({ id }) => id);

    it('may go to everyone before anyone has started', async () => {
      project = await service().newProject('lead');
      expect(outcomeOf(await project.trySend('lead', '*'))).toBe('400 invalid_request');
      await project.send('lead', '*', { subject: 'Use pnpm', body_md: 'Not npm.', pin: true });
      const reply = (sender_name) =>
        project.tryPost('mail/reply', { sender_name, message_id: 1, body_md: 'Why?' });
      expect((await start('late')).pinned).toMatchObject([
        { subject: 'Use pnpm', body_md: 'Not npm.', to: [] },
      ]);
      expect([outcomeOf(await reply('lead')), outcomeOf(await reply('late'))]).toEqual([
        '400 invalid_request',
        '200',
      ]);
    });

    it('is one of at most ten, until it is unpinned', async () => {
      const answers = await Promise.all(
        range(12).map(() => project.trySend('api', 'web', { pin: true })),
      );
      expect(
        answers.filter(({ status }) => status === 400).map(({ body }) => body.errors[0].field),
      ).toEqual(['pin', 'pin']);
      expect([(await unpin(3)).body, (await unpin(3)).body, outcomeOf(await unpin(11))]).toEqual([
        { unpinned: true },
        { unpinned: false },
        '404 unknown_message',
      ]);
      await project.send('api', 'web', { pin: true });
      expect(await pinned()).toEqual([1, 2, 4, 5, 6, 7, 8, 9, 10, 11]);
      await project.send('api', 'web');
      expect(
        (await project.get('mail/messages', { pinned: true, limit: 2 })).messages.map(
          ({ id }) => id,
        ),
      ).toEqual([11, 10]);
    });
  });

  it('a resource conflicts with its own name, however typed, and with nothing else', async () => {
    await project.reserve('api', ['resource:dev-db', 'resource:port/3000']);
    const others = [
      '.',
      '**',
      '*',
      'resource*',
      './resource:dev-db',
      'resource:dev',
      'resource:dev-db/x',
      'resource:*',
      'resource:port',
    ];
    await project.reserve('web', others);
    for (const path of ['resource:DEV-DB', 'Resource: dev-db', 'resource：dev-db'])
      expect((await project.tryReserve('lead', path)).body.conflicts).toMatchObject([
        { reservation: { path: 'resource:dev-db' } },
      ]);
    expect((await project.tryReserve('lead', 'resource: ')).body.detail).toContain(
      'names no resource',
    );
    expect((await project.release('api', 'RESOURCE:Dev-Db')).released).toHaveLength(1);
  });

  it('agents are listed a page at a time, and only the live ones if asked', async () => {
    await project.send('lead', 'expected');
    await start('Bob', { roles: ['reviewer'] });
    await end('web');
    const first = await project.get('agents', { live: true, limit: 2 });
    expect(first).toMatchObject({
      agents: [{ agent_name: 'api' }, { agent_name: 'Bob', roles: ['reviewer'] }],
      has_more: true,
    });
    expect(await project.get('agents', { live: true, limit: 2, after_name: 'Bob' })).toMatchObject({
      agents: [{ agent_name: 'lead' }],
      has_more: false,
    });
    expect([
      (await start('bob')).agent.roles,
      (await start('bob', { roles: [] })).agent.roles,
    ]).toEqual([['reviewer'], undefined]);
  });

  describe('a summary', () => {
    const say = (from, to, body_md, more) =>
      project.send(from, to, { thread_id: 'T', body_md, ...more });
    const summary = () => project.get('mail/thread/T/summary');

    it('keeps a decision and a question, however much comes after them', async () => {
      await say('lead', 'api', 'Carts go in Redis.');
      await say('lead', 'web', '改用 Postgres，不用 Redis。端口是多少？');
      for (const index of range(60))
        await say('api', 'lead', `Step ${index} of the backfill has run.`);
      const { key_points, open_questions } = await summary();
      expect(key_points.map(({ message_id }) => message_id)).toEqual([2, 1, 62]);
      expect(open_questions).toEqual([{ message_id: 2, agent_name: 'web', text: '端口是多少？' }]);
    });

    it('lists what is asked of each `to`, until it writes to the asker in the thread or acknowledges', async () => {
      const open = async () =>
        (await summary()).open_questions.map(
          ({ message_id, agent_name, text }) => `${message_id} ${agent_name} ${text}`,
        );
      await say('lead', ['api', 'web'], 'Hello. Which port?');
      await say('lead', 'api', '', { subject: 'Deploy', importance: 'high', cc: 'web' });
      await say('lead', 'web', '', { subject: 'Read this', ack_required: true });
      await say(
        'lead',
        ['api', 'web'],
        'See https://x.test/?a=1 and `a?`\n\n> Why?\n\n```\nWho?\n```',
      );
      await project.send('api', 'lead', { thread_id: 'other' });
      await project.post('mail/read', { agent_name: 'api', message_id: 1 });
      expect(await open()).toEqual([
        '1 api Which port?',
        '1 web Which port?',
        '2 api Deploy',
        '3 web Read this',
      ]);
      await say('api', 'lead', '3000');
      await project.post('mail/ack', { agent_name: 'web', message_id: 3 });
      expect(await open()).toEqual(['1 web Which port?']);
    });

    it('awaits no reply to a notice', async () => {
      await project.reserve('api', 'a.ts');
      await project.post('files/force-release', {
        agent_name: 'lead',
        reservation_ids: 1,
        reason: 'Why not?',
      });
      expect(await project.get('mail/thread/1/summary')).toMatchObject({
        awaiting_reply: [],
        open_questions: [],
      });
    });

    it.each(['更新文档,见 README', '更新文档:12 页', '更新文档(已合并)'])(
      'takes the tick %j for its item',
      async (text) => {
        await say('lead', 'api', '- [ ] 更新文档');
        await say('api', 'lead', `- [x] ${text}`);
        expect((await summary()).action_items).toMatchObject([{ text: '更新文档', done: true }]);
      },
    );

    it.each([
      ['Cart API (commit 77aa01)', [true, false]],
      ['cart api — merged, see #4', [true, false]],
      ['Cart API: done', [true, false]],
      ['Cart API in 77aa01 ✅', [true, false]],
      ['Cart API（已合并）', [true, false]],
      ['Cart API, part 2 - merged', [false, true]],
      ['**Cart API** in src/cart.ts', [true, false]],
      ['~~Cart `API`~~', [true, false]],
      ['Cart API 搞定', [true, false]],
      ['Cart API tests', [false, false, true]],
    ])('takes the tick %j for the item that it is', async (text, done) => {
      await say('lead', 'api', '- [ ] Cart API\n- [ ] Cart API, part 2');
      await say('api', 'lead', `- [x] ${text}`);
      expect((await summary()).action_items.map((item) => item.done)).toEqual(done);
      await say('lead', 'api', '- [ ] Cart API');
      expect((await summary()).action_items[0].done).toBe(false);
    });
  });
});
