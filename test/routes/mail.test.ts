import { outcomeOf } from '../support/client.js';
import { range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const idsOf = (messages) => messages.map(({ id }) => id);

describeOnBothDatabases('mail', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('lead', 'api', 'web');
  });

  it('reaches each recipient once, and only `to` owes an ack', async () => {
    const message = await project.send('lead', ['api', 'API'], { cc: '*', ack_required: true });
    expect(message).toMatchObject({ to: ['api'], cc: ['web'] });
    expect((await project.inbox('api')).counts).toEqual({ total: 1, unread: 1, needs_ack: 1 });
    expect((await project.inbox('web')).counts).toEqual({ total: 1, unread: 1, needs_ack: 0 });
  });

  it('ends a page of whole bodies at 4 MiB, and the next page has the rest', async () => {
    const body_md = 'a'.repeat(256 * 1024);
    for (let sent = 0; sent < 18; sent++)
      await project.send('lead', 'api', { body_md, thread_id: 'big' });
    const ids = range(18).map((index) => index + 1);
    for (const [route, input, cursor, expected] of [
      ['mail/inbox', { agent_name: 'api' }, 'before_id', ids.toReversed()],
      ['mail/inbox', { agent_name: 'api', after_id: 0 }, 'after_id', ids],
      ['mail/outbox', { agent_name: 'lead' }, 'before_id', ids.toReversed()],
      ['mail/messages', {}, 'before_id', ids.toReversed()],
      ['mail/thread/big', {}, 'after_id', ids],
    ]) {
      const first = await project.get(route, { ...input, full: true });
      const rest = await project.get(route, {
        ...input,
        full: true,
        [cursor]: first.messages.at(-1).id,
      });
      const messages = [...first.messages, ...rest.messages];
      expect([first.messages.length, first.has_more, rest.has_more]).toEqual([16, true, false]);
      expect(idsOf(messages)).toEqual(expected);
      expect(messages.every((message) => message.body_md === body_md)).toBe(true);
    }
  });

  it('is kept for a name that has not started, with a warning about near names', async () => {
    const { warnings } = await project.post('mail/send', {
      sender_name: 'lead',
      to: 'webb',
      subject: 'Hello',
    });
    expect(warnings).toMatchObject([
      { code: 'recipient_not_started', detail: expect.stringContaining('"web"') },
    ]);
    expect(await project.post('session/start', { agent_name: 'webb' })).toMatchObject({
      resumed: false,
      inbox: { counts: { unread: 1 } },
    });
  });

  it('is acked by recipients alone, all or nothing, keeping the first time', async () => {
    const [own, others] = [
      await project.send('lead', 'api', { ack_required: true }),
      await project.send('lead', 'web'),
    ];
    const ack = (message_ids) => project.tryPost('mail/ack', { agent_name: 'api', message_ids });
    expect(outcomeOf(await ack([own.id, others.id]))).toBe('403 not_a_recipient');
    expect(outcomeOf(await ack([own.id, 99]))).toBe('404 unknown_message');
    const awaited = async () =>
      idsOf(
        (await project.get('mail/outbox', { agent_name: 'lead', awaiting_ack: true })).messages,
      );
    expect(await awaited()).toEqual([own.id]);
    const first = (await ack([own.id, own.id])).body;
    expect((await ack([own.id])).body).toEqual(first);
    expect([await awaited(), (await project.inbox('api')).counts]).toEqual([
      [],
      { total: 1, unread: 0, needs_ack: 0 },
    ]);
  });

  it('is answered in its thread, which marks it read but not acked', async () => {
    const parent = await project.send('lead', ['api', 'web'], {
      thread_id: 'POL-358',
      importance: 'high',
      ack_required: true,
    });
    const { message } = await project.post('mail/reply', {
      sender_name: 'api',
      message_id: parent.id,
      body_md: 'On it',
      reply_all: true,
    });
    expect(message).toMatchObject({
      thread_id: 'POL-358',
      reply_to: parent.id,
      importance: 'high',
      subject: 'Re: Hello',
      to: ['lead'],
      cc: ['web'],
    });
    expect((await project.inbox('api')).counts).toMatchObject({ unread: 0, needs_ack: 1 });
  });

  it('is filtered by status, importance, sender and thread', async () => {
    await project.send('lead', 'api', { ack_required: true });
    await project.send('web', 'api', { importance: 'urgent' });
    await project.send('lead', 'api', { thread_id: 'plan' });
    await project.post('mail/read', { agent_name: 'api', message_ids: [1, 3] });
    const filters = [
      {},
      { status: 'unread' },
      { status: 'needs_ack' },
      { status: 'open' },
      { min_importance: 'high' },
      { from: 'LEAD' },
      { thread_id: 'Plan' },
      { before_id: 3 },
      { after_id: 1 },
    ];
    const pages = await Promise.all(filters.map((filter) => project.inbox('api', filter)));
    expect(pages.map(({ messages }) => idsOf(messages).join())).toEqual([
      '3,2,1',
      '2',
      '1',
      '2,1',
      '2',
      '3,1',
      '3',
      '2,1',
      '2,3',
    ]);
  });

  it('keeps a backlog brief and hides nothing urgent', async () => {
    const urgent = await project.send('lead', 'api', { importance: 'urgent' });
    await Promise.all(
      range(25).map(() => project.send('lead', 'api', { body_md: '😀'.repeat(3000) })),
    );
    const { messages, has_more, attention } = await project.inbox('api');
    expect(
      messages.map(({ body_md, body_truncated }) => [[...body_md].length, body_truncated]),
    ).toEqual(Array(20).fill([800, true]));
    expect([has_more, idsOf(attention)]).toEqual([true, [urgent.id]]);
    expect((await project.inbox('api', { full: true })).messages[0].body_md).toBe(
      '😀'.repeat(3000),
    );
  });

  it('is sent once however often it is retried', async () => {
    const input = { sender_name: 'lead', to: 'api', subject: 'Once' };
    const tries = await Promise.all(
      range(5).map(() => project.post('mail/send', { ...input, idempotency_key: 'k' })),
    );
    const inHeader = await project.post(
      'mail/send',
      { ...input, to: ['api'] },
      { headers: { 'idempotency-key': 'k' } },
    );
    expect(tries).toEqual(Array(5).fill(inHeader));
    expect(
      outcomeOf(
        await project.tryPost('mail/send', { ...input, subject: 'Other', idempotency_key: 'k' }),
      ),
    ).toBe('422 idempotency_mismatch');
    await project.send('web', 'api', { idempotency_key: 'k' });
    expect((await project.inbox('api')).counts.total).toBe(2);
  });

  describe('threads', () => {
    it('say how to reach one whose name ends in /summary', async () => {
      await project.send('api', 'web', { thread_id: 'sprint/summary' });
      expect((await project.tryGet('mail/thread/sprint/summary')).body).toMatchObject({
        status: 404,
        hint: expect.stringContaining('sprint%2Fsummary'),
      });
      expect((await project.get('mail/thread/sprint%2Fsummary')).messages).toHaveLength(1);
    });

    it('are listed by activity, and opened by name or by any message', async () => {
      await project.send('lead', 'api', { thread_id: 'team/plan#1' });
      await project.send('lead', 'web');
      await project.send('api', 'lead', { thread_id: 'TEAM/plan#1' });
      expect((await project.get('mail/threads')).threads).toMatchObject([
        { thread_id: 'team/plan#1', message_count: 2, participants: ['lead', 'api'] },
        { thread_id: 'msg-2' },
      ]);
      expect((await project.get('mail/threads', { agent_name: 'web' })).threads).toHaveLength(1);
      for (const id of ['team%2Fplan%231', 'team/plan%231', 3])
        expect(idsOf((await project.get(`mail/thread/${id}`)).messages)).toEqual([1, 3]);
      expect(outcomeOf(await project.tryGet('mail/thread/nothing/summary'))).toBe(
        '404 unknown_thread',
      );
    });

    it('are summarised with what is still open', async () => {
      const body_md =
        'We use JWT in src/auth/jwt.ts.\n\n- [ ] Rotate keys\n- [ ] Write docs\n\nTODO: load test\n\n```\n- [ ] only code\n```';
      const { id } = await project.send('lead', ['api', 'web'], { body_md, ack_required: true });
      await project.post('mail/reply', {
        sender_name: 'api',
        message_id: id,
        body_md: '- [x] rotate keys',
      });
      await project.post('mail/ack', { agent_name: 'api', message_id: id });
      const summary = await project.get(`mail/thread/${id}/summary`);
      expect(summary).toMatchObject({
        files_mentioned: ['src/auth/jwt.ts'],
        awaiting_ack: [{ message_id: id, agent_name: 'web' }],
        awaiting_reply: ['lead', 'web'],
        latest: { id: 2 },
      });
      expect(
        summary.action_items.map(({ text, done }) => `${text.toLowerCase()} ${done}`).sort(),
      ).toEqual(['load test false', 'rotate keys true', 'write docs false']);
    });
  });
});
