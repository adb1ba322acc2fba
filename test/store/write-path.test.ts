import fc from 'fast-check';
import { agentNamed } from '../../src/agents/agents.lookups.js';
import { Problem } from '../../src/protocol/problem.js';
import { expectation } from '../../src/mail/addressing.rules.js';
import { threadNamed } from '../../src/mail/mail.lookups.js';
import { recordMessage, unreadCount } from '../../src/mail/sending.js';
import { SendingService } from '../../src/mail/sending.service.js';
import { ProjectsService } from '../../src/projects/projects.service.js';
import { Memory } from '../../src/store/assumptions.js';
import { ChangeFeed } from '../../src/store/change-feed.js';
import { Database } from '../../src/store/database.js';
import { Reactor } from '../../src/store/reactor.js';
import { StoredAnswersScheduler } from '../../src/store/stored-answers.scheduler.js';
import { ANY_EVENT } from '../../src/store/subscription.js';
import { QUEUE_LIMITS } from '../../src/store/write-queue.js';
import { Writer } from '../../src/store/writer.js';
import { outcomeOf } from '../support/client.js';
import { describeInProcess } from '../support/in-process.js';
import { range, sleep } from '../support/processes.js';

describeInProcess('the write path', (service) => {
  let project;
  let projectId;
  let submit;
  beforeEach(async () => {
    project = await service().newProject('api', 'web');
    const { app } = service();
    const { id } = await app.get(ProjectsService).resolve(project.path, {}, app.get(Memory));
    projectId = id;
    submit = (run) => service().app.get(Writer).submit(id, { run });
  });
  const sql = (text) => service().app.get(Database).rows({ text });
  const mail = (tx, subject) =>
    recordMessage(tx, {
      sender_name: 'api',
      to: ['web'],
      subject,
      body_md: '',
      importance: 'normal',
    });
  const delivered = async () =>
    (await project.inbox('web', { after_id: 0 })).messages.map(
      ({ id, subject }) => `${id} ${subject}`,
    );

  it('lets a command see its own events and those of its batch mates', async () => {
    const transactions = new Set();
    const counts = await Promise.all(
      range(3).map(() =>
        submit(async (tx) => {
          transactions.add(tx);
          mail(tx, 'x');
          return unreadCount(tx, 'web');
        }),
      ),
    );
    expect([transactions.size, counts]).toEqual([1, [1, 2, 3]]);
  });

  it('looks up what batch mates have changed, but not what they had undone', async () => {
    const wanted = [agentNamed('NEW'), threadNamed('PLAN')];
    const look = () =>
      service()
        .app.get(Writer)
        .submit(projectId, {
          needs: wanted,
          run: async (tx) => {
            const [agent, thread] = await tx.findAll(wanted);
            return [agent?.name, thread];
          },
        });
    const change = (agent_name, thread_id, fails) =>
      submit(async (tx) => {
        tx.record([expectation('api', agent_name)]);
        recordMessage(tx, {
          sender_name: 'api',
          to: [agent_name],
          subject: 'x',
          body_md: '',
          importance: 'normal',
          thread_id,
        });
        await tx.findAll(wanted);
        if (fails) throw new Problem('forbidden', 'No.');
      }).catch(() => {});
    const [first, , second, , third] = await Promise.all([
      look(),
      change('new', 'plan', true),
      look(),
      change('New', 'Plan'),
      look(),
    ]);
    expect([first, second, third]).toEqual([
      [undefined, undefined],
      [undefined, undefined],
      ['New', 'Plan'],
    ]);
  });

  it.each([
    ['is refused', () => Promise.reject(new Problem('forbidden', 'No.'))],
    ['has a fault', () => Promise.reject(new TypeError('A bug'))],
    [
      'is refused after it has flushed',
      (tx) => tx.flush().then(() => Promise.reject(new Problem('forbidden', 'No.'))),
    ],
    [
      'is refused after it has read its own events',
      (tx) => unreadCount(tx, 'web').then(() => Promise.reject(new Problem('forbidden', 'No.'))),
    ],
    ['runs bad SQL', (tx) => tx.reading().rows({ text: 'SELECT 1 / 0' })],
    ['records what the database refuses', async (tx) => mail(tx, '\0')],
  ])('spares the batch mates of a command that %s', async (_, fail) => {
    const results = await Promise.allSettled(
      range(5).map((index) =>
        submit(async (tx) => {
          mail(tx, `m${index}`);
          if (index === 2) await fail(tx);
        }),
      ),
    );
    expect(results.map(({ status }) => status === 'fulfilled')).toEqual([
      true,
      true,
      false,
      true,
      true,
    ]);
    expect(await delivered()).toEqual(['1 m0', '2 m1', '3 m3', '4 m4']);
    expect((await project.events()).map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('keeps exactly the commands that succeed, wherever they read, flush or fail', async () => {
    const step = fc.constantFrom('mail', 'read', 'flush');
    const command = fc.record({ steps: fc.array(step, { maxLength: 5 }), fails: fc.boolean() });
    let kept = 0;
    for (const batch of fc.sample(fc.array(command, { minLength: 2, maxLength: 6 }), 25)) {
      const wrongCounts = [];
      const runs = batch.map(({ steps, fails }) => {
        const before = kept;
        if (!fails) kept += steps.filter((each) => each === 'mail').length;
        return submit(async (tx) => {
          let count = before;
          for (const each of steps) {
            if (each === 'mail') mail(tx, `m${++count}`);
            else if (each === 'flush') await tx.flush();
            else if ((await unreadCount(tx, 'web')) !== count) wrongCounts.push(steps);
          }
          if (fails) throw new Problem('forbidden', 'No.');
        });
      });
      const failed = (await Promise.allSettled(runs)).map(({ status }) => status === 'rejected');
      expect([wrongCounts, failed]).toEqual([[], batch.map(({ fails }) => fails)]);
    }
    const sent = (await project.events('message.sent')).map(
      ({ data }) => `${data.id} ${data.subject}`,
    );
    expect(sent).toEqual(range(kept).map((index) => `${index + 1} m${index + 1}`));
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('runs no committed command again when waking a waiting call fails', async () => {
    const concerns = () => {
      throw new TypeError('A bug');
    };
    const call = { project: { id: projectId }, signal: new AbortController().signal };
    const subscription = service()
      .app.get(ChangeFeed)
      .subscribe(call, { topics: [ANY_EVENT], concerns });
    await Promise.all(range(3).map((index) => submit(async (tx) => mail(tx, `m${index}`))));
    subscription.close();
    expect(await delivered()).toEqual(['1 m0', '2 m1', '3 m2']);
  });

  it("sheds writes past the queue's bound, and spares other projects", async () => {
    const other = await service().newProject('api');
    const results = Promise.allSettled(
      range(QUEUE_LIMITS.commandsPerProject + 5).map(() => submit(async () => {})),
    );
    await other.reserve('api', 'a.ts');
    const shed = (await results).flatMap(({ reason }) => reason?.toJSON() ?? []);
    expect(shed).toMatchObject(
      Array(5).fill({ status: 503, retry_after_seconds: expect.any(Number) }),
    );
  });

  it("counts a message's index text against the queue's bytes", async () => {
    const writer = service().app.get(Writer);
    const call = { project: { id: projectId }, bytes: 0, principal: {}, needs: [] };
    const input = {
      sender_name: 'api',
      to: ['web'],
      subject: 'x',
      body_md: '文'.repeat(87_000),
      importance: 'normal',
      ack_required: false,
    };
    const bytes = QUEUE_LIMITS.bytesPerProject - 4 * Buffer.byteLength(input.body_md);
    const filling = writer.submit(projectId, { bytes, run: async () => {} });
    expect(() => writer.requireRoom(projectId)).not.toThrow();
    const sending = service().app.get(SendingService).sendMessage(input, call);
    expect(() => writer.requireRoom(projectId)).toThrow(/Too many writes/);
    await Promise.all([filling, sending]);
    expect(() => writer.requireRoom(projectId)).not.toThrow();
  });

  it.each([
    'UPDATE agent_mail.events SET seq = 0',
    'DELETE FROM agent_mail.events',
    'TRUNCATE agent_mail.events',
  ])('refuses %s', async (text) => {
    await expect(sql(text)).rejects.toThrow(/append-only/);
  });

  it('keeps an idempotency key for a day, then prunes it', async () => {
    const sendAfter = async (hours) => {
      await sql(
        `UPDATE agent_mail.stored_answers SET stored_at = now() - interval '${hours} hours'`,
      );
      await service().app.get(StoredAnswersScheduler).prune();
      const kept = (await sql('SELECT FROM agent_mail.stored_answers')).length;
      return [kept, (await project.send('api', 'web', { idempotency_key: 'k' })).id];
    };
    expect([await sendAfter(0), await sendAfter(23.9), await sendAfter(24.1)]).toEqual([
      [0, 1],
      [1, 1],
      [0, 2],
    ]);
  });

  it('shows an agent as idle after ten silent minutes', async () => {
    await project.get('agents');
    await sql(
      `UPDATE agent_mail.presence SET seen_at = seen_at - interval '11 minutes'; UPDATE agent_mail.agents SET acted_at = acted_at - interval '11 minutes'`,
    );
    await project.inbox('web');
    const expected = [
      { agent_name: 'web', status: 'active' },
      { agent_name: 'api', status: 'idle' },
    ];
    expect((await project.post('session/start', { agent_name: 'new' })).agents).toMatchObject(
      expected,
    );
    const { agents } = await project.get('agents');
    expect(agents.filter(({ agent_name }) => agent_name !== 'new')).toMatchObject(expected);
  });

  it('ends a reservation on time with the reactor stopped', async () => {
    service().app.get(Reactor).beforeApplicationShutdown();
    await project.reserve('api', 'a.ts', { ttl_seconds: 1 });
    await sleep(2200);
    expect([await project.reservations(), await project.events('reservation.expired')]).toEqual([
      [],
      [],
    ]);
    expect(
      (await project.post('files/renew', { agent_name: 'api', paths: 'a.ts' })).reservations,
    ).toEqual([]);
    expect(outcomeOf(await project.tryReserve('web', 'a.ts'))).toBe('200');
    const log = (await project.events()).slice(-3).map(({ type }) => type);
    expect(log).toEqual(['reservation.expired', 'message.sent', 'reservation.granted']);

    // More overdue reservations than a transaction keeps are logged too, before a grant or a handoff.
    const lapse = async (folder) => {
      for (const part of ['a', 'b']) {
        const paths = range(700).map((index) => `${folder}/${part}${index}.ts`);
        await project.reserve('api', paths, { ttl_seconds: 1, reason: 'x'.repeat(2000) });
      }
      await sleep(1100);
    };
    await lapse('src');
    await project.reserve('web', 'src/');
    await lapse('lib');
    await project.post('files/handoff', { agent_name: 'web', to: 'api', subject: 'Yours' });
    const expired = await project.events('reservation.expired');
    expect([expired.length, expired.at(1400).data.reservation.reason.length]).toEqual([2801, 2000]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
});
