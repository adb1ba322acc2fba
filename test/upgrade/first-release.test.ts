import { readFileSync } from 'node:fs';
import { outcomeOf } from '../support/client.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';

/** What the first release stored, and what it answered then. Neither is ever edited. */
const DUMP = readFileSync('test/fixtures/stored-v1.sql', 'utf8');
const { token, keyedSend, reads } = JSON.parse(
  readFileSync('test/fixtures/answers-v1.json', 'utf8'),
);

describeOnBothStorages('what the first release stored', (newStorage) => {
  async function upgrade(dump = DUMP) {
    const { settings, sql } = await newStorage();
    await sql(`${dump}; UPDATE agent_mail.stored_answers SET stored_at = now()`);
    return startService({ ...settings, ADMIN_TOKEN: 'admin' });
  }

  it('gives the same answers, from the first call on', async () => {
    const service = await upgrade();
    const answers = await Promise.all(reads.map(({ route, input }) => service.get(route, input)));
    expect(answers).toMatchObject(reads.map(({ answer }) => answer));
    for (const { name } of (await service.get('projects')).projects)
      expect(await service.in(name).post('admin/verify')).toEqual({ ok: true, differences: [] });
    await service.program.stop();
  });

  it('is searched with the new stemmer, as is mail sent before the rebuild', async () => {
    const service = await upgrade();
    const payroll = service.in('/work/payroll');
    await payroll.send('web', 'api', { subject: 'Employers' });
    const found = async (project, query) => {
      const { messages, approximate } = await project.get('mail/search', { query, sort: 'newest' });
      return [approximate ?? false, ...messages.map(({ id }) => id)];
    };
    expect(await found(payroll, 'employ')).toEqual([false, 3, 2, 1]);
    expect(await found(payroll, 'generous')).toEqual([false, 1]);
    expect(await found(service.in('c:/shop'), 'employed')).toEqual([false, 6]);
    await service.program.stop();
  });

  it('finds an open reservation by the name after its wildcard', async () => {
    // The anchors stay the same, so this is what the first release would have stored.
    const service = await upgrade(DUMP.replaceAll('docs/**/*.md', 'docs/**/api/*.md'));
    const shop = service.in('/work/shop');
    expect(await shop.reservations({ path: 'docs/v1/api/a.md' })).toEqual([
      'reviewer docs/**/api/*.md',
    ]);
    expect(await shop.post('admin/verify')).toEqual({ ok: true, differences: [] });
    await service.program.stop();
  });

  it('takes a path that it stored for the resource which that names now', async () => {
    const service = await upgrade(DUMP.replaceAll('docs/**/*.md', 'resource:dev-db'));
    const shop = service.in('/work/shop');
    expect(outcomeOf(await shop.tryReserve('api', 'resource:DEV-DB'))).toBe(
      '409 reservation_conflict',
    );
    expect(await shop.post('admin/verify')).toEqual({ ok: true, differences: [] });
    await service.program.stop();
  });

  it('keeps its tokens, retries, reservations and ids', async () => {
    const service = await upgrade();
    const [payroll, shop] = [service.in('/work/payroll'), service.in('/work/shop')];
    expect(await service.post('mail/send', keyedSend.input)).toEqual(keyedSend.answer);
    expect(
      [
        await payroll.withToken(token).tryGet('agents'),
        await payroll.withToken(token).trySend('api', 'web'),
        await shop.tryReserve('api', 'docs/a.md'),
      ].map(outcomeOf),
    ).toEqual(['200', '403 forbidden', '409 reservation_conflict']);
    expect([
      (await shop.send('api', 'reviewer')).id,
      (await shop.reserve('api', 'a.ts'))[0].id,
      (await service.post('tokens')).id,
    ]).toEqual([7, 5, 2]);
    await service.program.stop();
  });
});
