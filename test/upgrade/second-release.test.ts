import { readFileSync } from 'node:fs';
import { Workbench } from '../cli/workbench.js';
import { beforeCleanUp, freePort } from '../support/processes.js';
import { fileOf, hashOf, meeting, report } from '../routes/reports.js';
import { startService } from '../support/service.js';
import { describeOnBothStorages } from '../support/storage.js';

/** What the second release stored, and what it answered then. Neither is ever edited. */
const DUMP = readFileSync('test/fixtures/stored-v2.sql', 'utf8');
const { reads } = JSON.parse(readFileSync('test/fixtures/answers-v2.json', 'utf8'));

describeOnBothStorages('what the second release stored', (newStorage) => {
  let shop;
  beforeAll(async () => {
    const { settings, sql } = await newStorage();
    // Reports expire, so they are made younger, all by the same time.
    await sql(`${DUMP}; UPDATE agent_mail.change_reports
      SET reported_at = reported_at + (SELECT now() - max(reported_at) FROM agent_mail.change_reports)`);
    shop = (await startService(settings)).in('example.com/acme/shop');
  });

  it('is served once `up` has ended, though its tasks must be rebuilt first', async () => {
    const { settings, sql } = await newStorage();
    await sql(DUMP);
    const [bench, port] = [new Workbench(), await freePort()];
    const variables = Object.entries({ ...settings, PORT: port }).map(([name, value]) => [
      `AGENT_MAIL_${name}`,
      value,
    ]);
    Object.assign(bench.env, Object.fromEntries(variables), {
      AGENT_MAIL_URL: `http://localhost:${port}`,
    });
    beforeCleanUp(() => bench.cli(bench.home, 'down'));
    expect(await bench.ok(bench.home, 'up')).toContain('is running');
  });

  it('gives the same answers', async () => {
    for (const { route, input, answer } of reads) {
      const changes = answer.changes?.map(({ reported_at, ...change }) => change);
      const now = await shop.get(route, input);
      // Its reservations have run out since, which adds events and notices.
      if (route === 'events') now.events.length = answer.events.length;
      if (route === 'mail/inbox' || route === 'mail/threads') {
        const [list] = Object.keys(answer);
        expect(now[list]).toEqual(
          expect.arrayContaining(answer[list].map(expect.objectContaining)),
        );
      } else expect(now).toMatchObject({ ...answer, ...(changes && { changes }) });
    }
    expect(await shop.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('gives its tasks what their log has', async () => {
    expect((await shop.get('tasks', { ids: '1,2,6' })).tasks).toMatchObject([
      {
        attempts: 1,
        branch: 'api-branch',
        commit: 'c0ffee1',
        result: 'Two tables.',
        landed_at: null,
      },
      { attempts: 1, branch: 'web-branch', commit: null, result: 'The form is in.' },
      { attempts: 0, branch: null, result: null, exclusive: true, reviews: null },
    ]);
    const claim = (task_id) => shop.post('tasks/claim', { agent_name: 'api', task_id });
    expect((await claim(3)).builds_on).toMatchObject([
      { task_id: 1, commit: 'c0ffee1', result: 'Two tables.' },
    ]);
    expect((await claim(4)).earlier).toMatchObject([
      { agent_name: 'crashed', outcome: 'session_ended' },
      { agent_name: 'web', outcome: 'failed', body_md: 'It needs a key.' },
      { agent_name: 'lead', outcome: 'reopened', body_md: 'The key is set now.' },
    ]);
    await shop.post('admin/redact', { text: 'api-branch', reason: 'Private' });
    expect(await shop.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it("lets a checkout's first new report take the place of its old one", async () => {
    const { versions } = await shop.get('changes/reports');
    const { reports } = await shop.get('changes/reports', { versions: JSON.stringify(versions) });
    const old = reports.find(({ agent_name }) => agent_name === 'web').version;
    const own = { checkout_id: hashOf(1), clone: hashOf(1), files: [fileOf('new.ts')] };
    await report(shop, 'web', { ...own, ...meeting(old) });
    expect(await shop.get('changes')).toMatchObject({
      changes: [{ agent_name: 'web', paths: ['new.ts'] }, { agent_name: 'api' }],
      collisions: [],
    });
  });
});
