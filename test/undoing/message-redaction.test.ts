import { eventually } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const KEY = 'sk_live_one111';

describeOnBothDatabases('redacting a message', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('api', 'web', 'gone')));

  async function redact(message_id) {
    const answer = await project.post('admin/redact', { message_id, reason: 'A leak' });
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
    return answer;
  }
  const exported = async () => (await project.tryGet('admin/export')).text;
  const messageOf = async (id) => (await project.get(`mail/messages/${id}`)).message;
  const reply = async (message_id, body_md, more) =>
    (await project.post('mail/reply', { sender_name: 'web', message_id, body_md, ...more }))
      .message;
  const lastTo = async (name) => (await project.inbox(name)).messages[0];

  it('takes what replies copied of it, and no word that is only alike', async () => {
    const lines = [
      ...['Here it is:', `KEY=${KEY}`, 'PIN 4821', 'The phrase is correct horse battery'],
      ...['数据库密码是一二三四', '- db/credentials.ts', 'Uses base64Encode in src/oauth2/v1'],
      'Thanks.',
    ];
    const { id } = await project.send('api', 'web', {
      subject: 'Credentials',
      body_md: lines.join('\r\n'),
    });
    const alike =
      'Never mail credentials. See `db/credentials.ts`, src/oauth2/v1 and base64Encode.';
    const cases = [
      [`> KEY=${KEY}\n\nNo.`, '> [redacted]\n\nNo.'],
      ['>> PIN  4821  \r\n> Thanks.', '>> [redacted]  \r\n> [redacted]'],
      ['> … correct horse', '> [redacted]'],
      ['> Credentials', '> [redacted]'],
      [`I tried \`${KEY}\`, and ${KEY}.`, 'I tried `[redacted]`, and [redacted].'],
      ['```\nThe phrase is correct\nhorse battery\n```', '```\n[redacted]\n```'],
      ['你说“数据库密码是一二三四”？', '你说“[redacted]”？'],
      ['> Something else\n\nThanks.', '> Something else\n\nThanks.'],
      [alike, alike],
    ];
    const ids = [];
    for (const [body] of cases) ids.push((await reply(ids.at(-1) ?? id, body)).id);
    expect(await redact(id)).toMatchObject({ also: { messages: ids } });
    expect(await Promise.all(ids.map(messageOf))).toMatchObject(
      cases.map(([, body_md]) => ({ subject: 'Re: [redacted]', body_md })),
    );
  });

  it.each([
    [{ body_md: 'Troubodor!horse' }, 'Troubodor!horse works', '[redacted] works'],
    [
      { body_md: 'Hi\npassword: swordfish' },
      '```\npassword: swordfish\n```',
      '```\n[redacted]\n```',
    ],
    [
      { subject: 'It is correct horse battery' },
      'So it is correct horse battery?',
      'So [redacted]?',
    ],
    [{ body_md: 'Use AKIAIOSFODNN7EXAMPLE now' }, 'AKIAIOSFODNN7EXAMPLE fails', '[redacted] fails'],
    [
      { body_md: 'Use wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY now' },
      'wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY fails',
      '[redacted] fails',
    ],
    [{ body_md: 'Approved.' }, 'Approved.'],
    [
      { body_md: '- src/Components/LoginForm\n- docker/Dockerfile' },
      'In src/Components/LoginForm/a.tsx and docker/Dockerfile',
    ],
    [{ body_md: 'Commit:\n3f9a1c27be04' }, 'Merged 3f9a1c27be04.'],
  ])('of %j leaves the reply %j as it should be', async (words, body, expected = body) => {
    const { id } = await project.send('api', 'web', words);
    const answer = await reply(id, body);
    await redact(id);
    expect((await messageOf(answer.id)).body_md).toBe(expected);
  });

  it('takes a line of a report from its task, and from a task that quotes it', async () => {
    const line = 'the password is correct horse battery';
    const task = await project.createTask('api', 'Deploy', { body_md: `Go on.\n${line}` });
    await project.claim('web');
    await project.finish('web', task.id, { body_md: `> ${line}\n\nDone` });
    const report = await lastTo('api');
    await project.createTask('api', 'Check', { body_md: `> ${line}` });
    const forward = await project.send('web', 'gone', { body_md: line });
    expect(await redact(report.id)).toMatchObject({
      also: { tasks: [1, 2] },
      warnings: [{ detail: expect.stringContaining(`message ${forward.id}.`) }],
    });
    expect((await project.get('tasks')).tasks).toMatchObject([
      { body_md: 'Go on.\n[redacted]' },
      { subject: 'Check', body_md: '> [redacted]' },
    ]);
  });

  it('takes its subject from the notice that named it, and from no other', async () => {
    const asking = { subject: 'Credentials', ack_required: true };
    const { id } = await project.send('api', 'gone', asking);
    await project.send('web', 'gone', asking);
    const [held] = await project.reserve('api', 'credentials');
    const release = { agent_name: 'web', reservation_ids: [held.id], reason: 'Credentials' };
    await project.post('files/force-release', release);
    const unrelated = await lastTo('api');
    await project.post('session/end', { agent_name: 'gone' });
    const resume = { agent_name: 'api', idempotency_key: 'k' };
    await project.post('session/start', resume);

    await redact(id);
    const [notice] = (await project.post('session/start', resume)).inbox.messages;
    expect(notice.subject).toBe('gone ended without acknowledging: [redacted]');
    expect(notice.body_md).toContain(`#${id} \`[redacted]\``);
    expect((await lastTo('web')).subject).toBe('gone ended without acknowledging: Credentials');
    expect(unrelated).toMatchObject(await messageOf(unrelated.id));
  });

  it('takes a quotation in another thread, and says where else a key of it is', async () => {
    const { id } = await project.send('api', 'web', { body_md: `Agreed.\nKEY=${KEY}` });
    const forwarded = await project.send('web', 'gone', { body_md: `> Agreed.\n> KEY=${KEY}` });
    const own = await project.send('web', 'gone', { body_md: `Mine is ${KEY}` });
    await project.createTask('web', `Rotate ${KEY}`);
    expect((await redact(id)).warnings).toMatchObject([
      { code: 'not_all_redacted', detail: expect.stringContaining(`message ${own.id}; task 1.`) },
    ]);
    expect((await messageOf(forwarded.id)).body_md).toBe('> Agreed.\n> [redacted]');
  });

  it.each([`it has ${KEY}`, 'hunter', 'first line\r\n- second line'])(
    'takes the reason of a forced release, %j, from each notice and the history',
    async (reason) => {
      const held = [
        ...(await project.reserve('web', 'a.ts', { reason: 'Mine' })),
        ...(await project.reserve('gone', 'b.ts')),
      ];
      const reservation_ids = held.map(({ id }) => id);
      await project.post('files/force-release', { agent_name: 'api', reservation_ids, reason });
      const [notice, other] = [await lastTo('web'), await lastTo('gone')];
      expect((await redact(notice.id)).also).toEqual({
        messages: [other.id],
        tasks: [],
        reservations: reservation_ids,
      });
      expect(await exported()).not.toMatch(/sk_live|hunter|line/);
      expect((await messageOf(other.id)).body_md).toMatch(/`b\.ts`[^]*> \[redacted\][^]*Stop/);
      expect((await project.get('files/history')).stretches).toMatchObject([
        { forced: { reason: '[redacted]' } },
        { reason: 'Mine', forced: { reason: '[redacted]' } },
      ]);
    },
  );

  it.each(['its offer', 'its report', 'the notice that it was left'])(
    "takes a task's subject, and all copies of that, with %s",
    async (which) => {
      const subject = `Ask Ann Smith ${'about it '.repeat(30)}`.trim();
      const keyed = { idempotency_key: 'k' };
      const input = { to: 'gone', paths: 'a.ts', body_md: 'Do it today', ...keyed };
      const task = await project.createTask('api', subject, input);
      const offer = await eventually(() => lastTo('gone'));
      await project.createTask('api', 'Another', { to: 'web', after: [task.id] });
      await project.claim('gone');
      await project.post('session/end', { agent_name: 'gone' });
      const left = await lastTo('api');
      await project.claim('gone', keyed);
      await project.finish('api', task.id, { state: 'cancelled', body_md: 'Not now' });
      const report = await lastTo('gone');
      await reply(report.id, 'Fine');

      const { id } = { 'its offer': offer, 'its report': report }[which] ?? left;
      expect((await redact(id)).also).toMatchObject({ tasks: [task.id], reservations: [1, 2] });
      const retries = [await project.createTask('api', subject, input)];
      retries.push(await project.post('tasks/claim', { agent_name: 'gone', ...keyed }));
      expect((await exported()) + JSON.stringify(retries)).not.toContain('Ann Smith');
      expect((await project.get('tasks')).tasks).toMatchObject([
        { subject: '[redacted]', body_md: 'Do it today', paths: ['a.ts'] },
        { subject: 'Another' },
      ]);
    },
  );

  it('takes the subject of the mail that a notice named, and leaves its body', async () => {
    const asking = { subject: 'Ask Ann Smith', body_md: 'Today', ack_required: true };
    const { id } = await project.send('api', 'gone', asking);
    await reply(id, 'Fine');
    await project.post('session/end', { agent_name: 'gone' });
    await redact((await lastTo('api')).id);
    expect(await exported()).not.toContain('Ann Smith');
    expect(await messageOf(id)).toMatchObject({ subject: '[redacted]', body_md: 'Today' });
  });

  it("leaves a task that an agent's mail only speaks of", async () => {
    await project.createTask('api', 'Rotate tokens');
    const { id } = await project.send('api', 'web', { subject: 'Task 1: Rotate tokens' });
    expect((await redact(id)).also.tasks).toEqual([]);
  });
});
