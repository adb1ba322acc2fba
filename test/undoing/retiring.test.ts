import { randomUUID } from 'node:crypto';
import { outcomeOf } from '../support/client.js';
import { exportOf } from '../support/exports.js';
import { range } from '../support/processes.js';
import { untilWaiting } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

const tryRetire = (project, ...names) =>
  project.tryPost('agents/retire', { agent_name: 'lead', names });
const listed = async (project, filter) =>
  (await project.get('agents', filter)).agents.map(({ agent_name }) => agent_name).sort();
const expectWhole = async (project) =>
  expect((await project.post('admin/verify')).differences).toEqual([]);

describeOnBothDatabases('retiring', (service) => {
  it('takes a name off the lists, and ends every wait for it', async () => {
    const project = await service().newProject('lead', 'web');
    await project.send('lead', ['wbe', 'web'], { ack_required: true, importance: 'high' });
    await project.post('mail/ack', { agent_name: 'web', message_id: 1 });
    const waiting = project.get('mail/messages/1', { wait: 300 });
    await untilWaiting(service(), 1);
    expect((await tryRetire(project, 'WBE', 'wbe')).body).toEqual({ retired: ['wbe'] });

    expect((await waiting).receipts[0]).toMatchObject({ acked_at: null, ack_waived: true });
    expect(await listed(project)).toEqual(['lead', 'web']);
    expect(await listed(project, { status: 'retired' })).toEqual(['wbe']);
    expect((await service().get('projects')).projects[0].agent_count).toBe(2);
    expect(
      (await project.get('mail/outbox', { agent_name: 'lead', awaiting_ack: true })).messages,
    ).toEqual([]);
    expect((await project.get('mail/messages', { needs_attention: true })).messages).toEqual([]);
    expect(await project.get('mail/thread/1/summary')).toMatchObject({
      awaiting_ack: [],
      awaiting_reply: ['web'],
      open_questions: [],
    });
    const reply = { sender_name: 'web', message_id: 1, body_md: 'Yes', reply_all: true };
    expect((await project.post('mail/reply', reply)).message.cc).toEqual([]);
    expect(
      (await project.post('mail/reply', { ...reply, sender_name: 'lead' })).message.to,
    ).toEqual(['web']);
    expect(outcomeOf(await tryRetire(project, 'wbe'))).toBe('200');
    expect(await project.events('agent.retired')).toMatchObject([{ agent_name: 'lead' }]);
    await expectWhole(project);
  });

  it('keeps its mail for when it starts again', async () => {
    const project = await service().newProject('lead', 'web');
    await project.send('lead', 'web', { ack_required: true });
    await project.post('session/end', { agent_name: 'web' });
    await tryRetire(project, 'web');
    await project.post('session/end', { agent_name: 'web' });
    expect(await listed(project)).toEqual(['lead']);

    expect(await project.post('session/start', { agent_name: 'web' })).toMatchObject({
      resumed: true,
      inbox: { messages: [{ id: 1 }], counts: { unread: 1, needs_ack: 0 } },
    });
    await project.send('lead', 'web', { ack_required: true });
    await project.post('mail/ack', { agent_name: 'web', message_id: 1 });
    expect((await project.inbox('web')).counts.needs_ack).toBe(1);
    await expectWhole(project);
  });

  it('lists a name again that gets new mail, and warns its sender', async () => {
    const project = await service().newProject('lead');
    await project.send('lead', 'typo');
    await tryRetire(project, 'typo');
    expect(outcomeOf(await project.trySend('lead', 'typo', { strict: true }))).toBe(
      '404 unknown_agent',
    );
    expect((await project.trySend('lead', 'TYPO')).body.warnings).toMatchObject([
      { detail: expect.stringContaining('was retired') },
    ]);
    expect(await listed(project, { status: 'expected' })).toEqual(['typo']);
  });

  it('tells the creator of a task that waits for the name', async () => {
    const project = await service().newProject('lead', 'web');
    await project.createTask('web', 'Review', { to: 'typo' });
    await tryRetire(project, 'typo');
    expect(await project.subjects('web')).toEqual(['typo was retired without finishing: Review']);
  });

  it('retires nobody if one is active or unknown', async () => {
    const project = await service().newProject('lead', 'web');
    await project.send('lead', 'typo');
    const outcomes = [];
    for (const name of ['web', 'lead', 'nobody'])
      outcomes.push(outcomeOf(await tryRetire(project, 'typo', name)));
    expect(outcomes).toEqual(['409 agent_active', '409 agent_active', '404 unknown_agent']);
    expect(await listed(project)).toEqual(['lead', 'typo', 'web']);
  });

  it("ends an idle agent's session, with all that it holds, and tells it", async () => {
    const [at, expires_at] = [-3_600_000, 3_600_000].map((ms) => new Date(Date.now() + ms));
    const held = { agent_name: 'idle', exclusive: true, reason: null, created_at: at, expires_at };
    const events = [
      ['session.started', { agent_name: 'idle', resumed: false }, at],
      ...range(2500).map((index) => [
        'reservation.granted',
        { reservation: { ...held, id: index + 1, path: `f${index}.ts` } },
        at,
      ]),
    ];
    const project = service().in(`/work/${randomUUID()}`);
    const body = [...exportOf(project.path, events)].join('');
    await service().fetch('admin/import', { method: 'POST', body });
    await project.post('session/start', { agent_name: 'lead' });

    expect(outcomeOf(await tryRetire(project, 'idle'))).toBe('200');
    expect(await project.reservations()).toEqual([]);
    expect(await project.events('session.ended')).toMatchObject([{ data: { cause: 'retired' } }]);
    expect((await project.subjects('idle'))[0]).toContain('lead retired you');
    await expectWhole(project);
  });
});
