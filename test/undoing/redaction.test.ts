import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import pg from 'pg';
import { outcomeOf } from '../support/client.js';
import { exportOf } from '../support/exports.js';
import { eventually, range } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';
import { describeOnBothDatabases } from '../support/suites.js';
import { killHalfWay } from './kill-half-way.js';
import { tablesWithText } from './tables.js';

const SECRET = 'zq8x4kvw7pj2m5t9';
const redact = (project, input) => project.post('admin/redact', { reason: 'A leak', ...input });
const messageOf = async (project, id) => (await project.get(`mail/messages/${id}`)).message;
const exported = async (project) => (await project.tryGet('admin/export')).text;
const expectWhole = async (project) =>
  expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

/** Puts the text into every free text that a call can give, and has the service copy it about. */
async function leak(project, text) {
  const place = { host: 'laptop', checkout: '/work', branch: 'keys' };
  const about = { model: text, task_description: `Rotating ${text}` };
  await project.post('session/start', { agent_name: 'api', ...place, ...about });
  await project.post('session/heartbeat', { agent_name: 'web', task_description: text });
  const { id } = await project.send('api', ['web', 'gone'], {
    // A notice cuts this subject in the middle of the text.
    subject: `${'x'.repeat(107)} ${text}`,
    body_md: `Decided: use ${text}\n\n- [ ] rotate ${text}\n\n${'word '.repeat(400)}${text.toUpperCase()}?`,
    ack_required: true,
    pin: true,
    idempotency_key: 'leak',
  });
  await project.post('mail/reply', {
    sender_name: 'web',
    message_id: id,
    body_md: `- [x] rotate ${text}`,
  });
  await project.post('session/end', { agent_name: 'gone' });
  const [held] = await project.reserve('api', 'a.ts', { reason: text, idempotency_key: 'leak' });
  await project.post('files/renew', { agent_name: 'api' });
  await project.post('files/force-release', {
    agent_name: 'web',
    reservation_ids: [held.id],
    reason: text,
  });
  await project.reserve('api', 'b.ts', { reason: text });
  await project.reserve('web', 'b.ts', { reason: text, queue: true, idempotency_key: 'leak' });
  const task = await project.createTask('api', text, { body_md: text, paths: 'c.ts' });
  await project.claim('web');
  await project.finish('web', task.id, { body_md: text });
  const report = { ...place, target: 'main', base: '0123456789ab' };
  const files = [{ path: 'a.ts', kind: 'added', result: '0123456789ab' }];
  await project.post('changes/report', { agent_name: 'api', ...report, files });
  await project.post('tokens', { label: text });
  await project.post('session/start', { agent_name: 'web', idempotency_key: 'leak' });
}

describeOnBothStorages('redacting', (newStorage, isServer) => {
  it('leaves the text in no table and no log, and the log append-only', async () => {
    const { settings, sql } = await newStorage();
    const start = () => startService({ ...settings, ADMIN_TOKEN: 'admin', LOG_LEVEL: 'debug' });
    let service = await start();
    const project = await service.newProject('api', 'web', 'gone');
    await leak(project, SECRET);
    await eventually(async () =>
      (await project.subjects('api')).some((each) => each.includes('waits for')),
    );
    const times = (await project.events()).map(({ seq, type, at }) => [seq, type, at]);
    await service.program.stop('SIGTERM');
    const head = SECRET.slice(0, 8);
    expect((await tablesWithText(sql, head)).join(' ')).toBe(
      'action_items agents events holds messages search_pieces stored_answers task_outcomes tasks threads tokens waiters',
    );

    service = await start();
    const again = project.via(service);
    const answer = await redact(again, { text: ` ${SECRET}\r\n`, reason: `${SECRET} leaked` });
    const events = await again.events();
    expect(events.slice(0, -1).map(({ seq, type, at }) => [seq, type, at])).toEqual(times);
    expect(events.at(-1)).toMatchObject({
      type: 'project.redacted',
      data: { reason: '[redacted] leaked' },
    });
    expect(answer).toEqual({
      events: JSON.stringify(events.slice(0, -1), null, 1)
        .split('"seq"')
        .filter((each) => each.includes('[redacted]')).length,
    });
    expect((await again.get('mail/thread/1/summary')).action_items).toEqual([
      { text: 'rotate [redacted]', done: true, message_id: 1 },
    ]);
    expect((await again.get('mail/search', { query: SECRET })).messages).toEqual([]);
    expect((await again.get('mail/search', { query: 'rotate' })).messages).toHaveLength(2);
    await expectWhole(again);
    await service.program.stop('SIGTERM');
    expect(service.program.output.toLowerCase()).not.toContain(head);
    expect(await tablesWithText(sql, head)).toEqual([]);
    for (const statement of ['DELETE FROM', 'TRUNCATE'])
      await expect(sql(`${statement} agent_mail.events`)).rejects.toThrow('append-only');
    await expect(sql('UPDATE agent_mail.events SET bytes = 0')).rejects.toThrow('append-only');
  });

  it('reaches what the first release stored', async () => {
    const { settings, sql } = await newStorage();
    const dump = readFileSync('test/fixtures/stored-v1.sql', 'utf8');
    const { keyedSend } = JSON.parse(readFileSync('test/fixtures/answers-v1.json', 'utf8'));
    await sql(`${dump}; UPDATE agent_mail.stored_answers SET stored_at = now()`);
    const text = keyedSend.input.subject;
    expect(await tablesWithText(sql, text)).toEqual(
      expect.arrayContaining(['events', 'stored_answers']),
    );

    const service = await startService(settings);
    const project = service.in(keyedSend.input.project_path);
    await redact(project, { text });
    expect(await service.post('mail/send', keyedSend.input)).toMatchObject({
      message: { id: keyedSend.answer.message.id, subject: '[redacted]' },
    });
    await expectWhole(project);
    await service.program.stop('SIGTERM');
    expect(await tablesWithText(sql, text)).toEqual([]);
  });

  it('changes nothing if it is killed half way, and can then be repeated', async () => {
    const storage = await newStorage();
    let service = await startService(storage.settings);
    const mail = { reply_to: null, sender_name: 'api', to: ['api'], cc: [], subject: 'Keys' };
    const rest = { importance: 'normal', ack_required: false };
    // More than a page of events, of threads, and of messages in one thread.
    const events = range(1500).map((index) => [
      'message.sent',
      {
        ...mail,
        ...rest,
        id: index + 1,
        thread_id: `t${Math.min(index, 900)}`,
        body_md: `- [ ] ${index} ${SECRET}`,
      },
    ]);
    const all = [['session.started', { agent_name: 'api', resumed: false }], ...events];
    const body = [
      ...exportOf(
        '/big',
        all.map((event) => [...event, new Date()]),
      ),
    ].join('');
    expect((await service.fetch('admin/import', { method: 'POST', body })).status).toBe(200);
    const before = await exported(service.in('/big'));
    await service.program.stop('SIGTERM');

    await killHalfWay(storage, 'threads', /Rewriting threads: 1000 of 1500/, (doomed) =>
      redact(doomed.in('/big'), { text: SECRET }),
    );
    service = await startService(storage.settings);
    const project = service.in('/big');
    expect((await exported(project)) === before).toBe(true);
    await expectWhole(project);
    expect(await redact(project, { text: SECRET })).toEqual({ events: 1500 });
    expect((await exported(project)).includes(SECRET)).toBe(false);
    await expectWhole(project);
    await service.program.stop();
  }, 180_000);

  if (!isServer) return;

  it('keeps the text out of a reply and a report that waited for it, and holds up no other project', async () => {
    const { settings, sql } = await newStorage();
    const [one, two] = await Promise.all([startService(settings), startService(settings)]);
    const project = await one.newProject('api', 'web');
    await project.send('api', 'web', { subject: SECRET });
    await project.createTask('api', SECRET);
    await project.claim('web');
    const blocked = async (count) =>
      (
        await sql(
          `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()`,
        )
      ).length === count;

    const blocker = new pg.Client(settings.DATABASE_URL);
    await blocker.connect();
    await blocker.query('BEGIN; SELECT FROM agent_mail.messages FOR UPDATE');
    const redacting = redact(project, { text: SECRET });
    await eventually(() => blocked(1));
    const late = [
      project.post('mail/reply', { sender_name: 'web', message_id: 1, body_md: 'Seen' }),
      project.via(two).finish('web', 1),
    ];
    await eventually(() => blocked(3));
    expect((await one.get('health', { project_path: undefined })).warnings).toMatchObject([
      { code: 'redacting' },
    ]);
    await (await two.newProject('other')).send('other', 'other');
    await blocker.end();
    await Promise.all([redacting, ...late]);
    expect(await tablesWithText(sql, SECRET)).toEqual([]);
    await Promise.all([one.program.stop(), two.program.stop()]);
  });
});

describeOnBothDatabases('a redaction', (service) => {
  it('keeps retries, and stays in its project', async () => {
    const projects = [await service().newProject('api'), await service().newProject('api')];
    const input = { body_md: SECRET, idempotency_key: 'k' };
    const [first] = await Promise.all(projects.map((each) => each.send('api', 'api', input)));
    await redact(projects[0], { text: SECRET });
    expect(await projects[0].send('api', 'api', input)).toEqual({
      ...first,
      body_md: '[redacted]',
    });
    expect((await projects[1].send('api', 'api', input)).body_md).toBe(SECRET);
    expect(await redact(projects[0], { text: SECRET })).toEqual({ events: 0 });
  });

  it('of a message takes what replies and notices copied, and leaves mail that is only alike', async () => {
    const project = await service().newProject('api', 'web', 'gone');
    const words = { subject: 'The customer list', body_md: `Ann, Bob and\n${'Cy '.repeat(6000)}` };
    await project.send('api', ['web', 'gone'], { ...words, ack_required: true });
    const resume = { agent_name: 'web', idempotency_key: 'k' };
    await project.post('session/start', resume);
    const quoted = `${words.body_md.replace(/^/gm, '> ')}\n\nRemove that`;
    await project.post('mail/reply', { sender_name: 'web', message_id: 1, body_md: quoted });
    await project.post('session/end', { agent_name: 'gone' });
    await project.send('web', 'api', words);

    expect(await redact(project, { message_id: 1 })).toEqual({
      events: 3,
      also: { messages: [2, 3], tasks: [], reservations: [] },
      warnings: [{ code: 'not_all_redacted', detail: expect.stringContaining('message 4.') }],
    });
    expect(await Promise.all([1, 2, 3, 4].map((id) => messageOf(project, id)))).toMatchObject([
      { subject: '[redacted]', body_md: '[redacted]' },
      { subject: 'Re: [redacted]', body_md: '> [redacted] \n\nRemove that' },
      { subject: 'gone ended without acknowledging: [redacted]' },
      words,
    ]);
    expect(JSON.stringify(await project.post('session/start', resume))).not.toMatch(/customer|Ann/);
    await expectWhole(project);
  });

  it("of a reply leaves its thread's subject", async () => {
    const project = await service().newProject('api');
    await project.send('api', 'api', { subject: 'The release plan' });
    for (const message_id of [1, 2])
      await project.post('mail/reply', { sender_name: 'api', message_id, body_md: 'x' });
    expect((await redact(project, { message_id: 2 })).warnings).toMatchObject([
      { detail: expect.stringContaining('message 1') },
    ]);
    expect(await project.subjects('api')).toEqual([
      'The release plan',
      '[redacted]',
      'Re: The release plan',
    ]);
  });

  it('of a message reaches an answer that was sent to its thread, and the reason given', async () => {
    const project = await service().newProject('api');
    await project.send('api', 'api', { thread_id: 't', subject: 'Key', body_md: SECRET });
    await project.send('api', 'api', {
      thread_id: 'T',
      subject: 'RE: Key',
      body_md: `> ${SECRET}`,
    });
    await redact(project, { message_id: 1, reason: `It had ${SECRET}` });
    expect(await exported(project)).not.toContain(SECRET);
  });

  it('holds for a reserve that was waiting', async () => {
    const project = await service().newProject('api', 'web');
    await project.reserve('api', 'a.ts');
    const waiting = project.reserve('web', 'a.ts', { wait: 300, reason: `With ${SECRET}` });
    await eventually(async () => (await project.get('files/waiters')).waiters.length);
    await redact(project, { text: SECRET });
    await project.release('api');
    expect(await waiting).toMatchObject([{ reason: 'With [redacted]' }]);
  });

  it('says where names and paths still have the text', async () => {
    const project = await service().newProject('api');
    await project.send('api', 'api', { thread_id: SECRET });
    await project.reserve('api', `keys/${SECRET}.pem`);
    expect((await redact(project, { text: SECRET })).warnings).toEqual([
      { code: 'not_all_redacted', detail: expect.stringContaining('path, thread_id.') },
    ]);
  });

  it('leaves where agents work, as hooks decide by that what to deny', async () => {
    const project = await service().newProject('api');
    const place = { host: SECRET, checkout: `/work/${SECRET}`, branch: SECRET };
    await project.post('session/start', { agent_name: 'api', ...place, model: SECRET });
    const files = [{ path: 'a.ts', kind: 'added', result: '0123456789ab' }];
    await project.post('changes/report', { ...place, target: SECRET, base: '0123456789ab', files });
    expect((await redact(project, { text: SECRET })).warnings).toMatchObject([
      { detail: expect.stringContaining('branch, checkout, host, target.') },
    ]);
    expect((await project.get('agents/api')).agent).toMatchObject({
      ...place,
      model: '[redacted]',
    });
    expect((await project.get('changes')).changes).toMatchObject([place]);
  });

  it.each([
    [{}, '400 invalid_request'],
    [{ text: SECRET, message_id: 1 }, '400 invalid_request'],
    [{ text: ' zq8x4kv\n' }, '400 invalid_request'],
    [{ text: 'a      b' }, '400 invalid_request'],
    [{ text: 'Redacted' }, '400 invalid_request'],
    [{ text: SECRET, reason: undefined }, '400 invalid_request'],
    [{ message_id: 9 }, '404 unknown_message'],
  ])('refuses %j, without echoing it', async (input, outcome) => {
    const project = await service().newProject('api');
    const answer = await project.tryPost('admin/redact', { reason: 'Why', ...input });
    expect(outcomeOf(answer)).toBe(outcome);
    expect(answer.text).not.toContain('zq8x');
    expect(await project.events('project.redacted')).toEqual([]);
  });

  it('leaves threads as a replay would make them, whatever was in them', async () => {
    const agent = fc.constantFrom('api', 'web');
    const lines = [
      `- [ ] ${SECRET}`,
      `- [x] ${SECRET} (merged)`,
      '- [ ] [redacted]',
      '- [x] other',
      '- [ ] other',
      'Blocked on review',
      'Why not today?',
    ];
    const mail = fc.record({
      from: agent,
      to: agent,
      thread_id: fc.constantFrom('a', 'A', 'b', undefined),
      body: fc.subarray(lines),
      isAcked: fc.boolean(),
    });
    const texts = fc.constantFrom(SECRET, 'Blocked on', 'not today?');
    for (const [mails, text] of fc.sample(fc.tuple(fc.array(mail, { minLength: 6 }), texts), 12)) {
      const project = await service().newProject('api', 'web');
      for (const { from, to, thread_id, body, isAcked } of mails) {
        const { id } = await project.send(from, to, {
          subject: text,
          thread_id,
          body_md: body.join('\n\n'),
        });
        if (isAcked) await project.post('mail/ack', { agent_name: to, message_id: id });
      }
      await redact(project, { text });
      await expectWhole(project);
    }
  });
});
