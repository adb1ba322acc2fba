import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { readExport } from '../../src/events/export-reader.js';
import { Database } from '../../src/store/database.js';
import { Replayer } from '../../src/store/replay/replayer.js';
import { CATALOGUE } from '../support/catalogue.js';
import { outcomeOf } from '../support/client.js';
import { FUZZ_RUNS } from '../support/fuzzing.js';
import { describeInProcess } from '../support/in-process.js';
import { range } from '../support/processes.js';

/** Written by the first release. It is never edited: every later one must read it. */
const EXPORT = readFileSync('test/fixtures/export-v1.jsonl', 'utf8');
const LINES = EXPORT.trim().split('\n');

const EVENTS = LINES.slice(1).map((line) => JSON.parse(line));
const firstOf = (wanted) => EVENTS.find(({ type }) => type === wanted);

/** The export with more events at its end. */
function extended(...more) {
  const events = [...EVENTS, ...more].map((event, index) => ({ ...event, seq: index + 1 }));
  const header = { ...JSON.parse(LINES[0]), events: events.length };
  return [header, ...events].map((line) => JSON.stringify(line)).join('\n');
}

const changed = (event, data) => ({ ...event, data: { ...event.data, ...data } });
const granted = (id, agent_name, path) => {
  const event = firstOf('reservation.granted');
  const reservation = {
    id,
    agent_name,
    path,
    exclusive: true,
    expires_at: '2999-01-01T00:00:00.000Z',
  };
  return changed(event, { reservation: { ...event.data.reservation, ...reservation } });
};

const IMPOSSIBLE = [
  [
    'with a message id of 2^53 - 1',
    changed(firstOf('message.sent'), { id: 2 ** 53 - 1 }),
    /id \d+ is higher/,
  ],
  ['with a reservation id of 2^53 - 1', granted(2 ** 53 - 1, 'api', 'x.c'), /id \d+ is higher/],
  [
    'with two holders of a file',
    [granted(8, 'api', 'x.c'), granted(9, 'reviewer', 'X.c')],
    /"api" holds "x.c".*"reviewer" holds/,
  ],
  [
    'with holders that overlap',
    [granted(8, 'api', '**/y/*.c'), granted(9, 'reviewer', 'x/')],
    /"api" holds.*"reviewer" holds/,
  ],
  ['with a holder that is no agent', granted(8, 'nobody', 'x.c'), /held by no agent/],
  ['that releases a reservation twice', firstOf('reservation.released'), /without being held/],
  ['that reads a message twice', firstOf('message.read'), /read or acknowledged twice/],
  [
    'with mail to no agent',
    changed(firstOf('message.sent'), { id: 9, to: ['nobody'] }),
    /no agent/,
  ],
].map(([title, events, why]) => [title, extended(...[events].flat()), why]);

describeInProcess('the log alone', (service) => {
  let copies = 0;
  const tryImport = (body) => service().fetch('admin/import', { method: 'POST', body });
  /** The export under names that no project has yet. */
  const renamed = (text = EXPORT) => text.replaceAll('shop', `shop${++copies}`);
  const lastCopy = () => service().in(`example.com/acme/shop${copies}`);
  const projectNames = async () =>
    (await service().get('projects')).projects.map(({ name }) => name).sort();

  it('restores a first-release export', async () => {
    expect((await tryImport(EXPORT)).body).toEqual({ events: LINES.length - 1 });
    const project = service().in('c:\\shop');
    expect(await project.events()).toMatchObject(EVENTS.map(({ version, ...event }) => event));
    expect((await project.tryGet('admin/export')).text).toBe(EXPORT);
    expect(await project.get('agents/api')).toMatchObject({
      agent: { status: 'ended', task_description: 'Login and logout' },
      counts: { total: 2, unread: 2 },
    });
    expect((await project.get('mail/search', { query: '认证 login.ts' })).messages).toMatchObject([
      { id: 1, cc: ['reviewer'] },
    ]);
    expect(
      (await project.get('mail/thread/POL-358/summary')).action_items.filter(({ done }) => !done),
    ).toMatchObject([{ text: 'Translate it' }]);
    const { at } = JSON.parse(LINES.find((line) => line.includes('reservation.transferred')));
    expect(await project.reservations({ at })).toEqual(['api src/*.{ts,js}', '前端 src/auth/']);
    expect([
      (await project.send('api', 'reviewer')).id,
      (await project.reserve('api', 'a.ts'))[0].id,
    ]).toEqual([6, 4]);
    expect(outcomeOf(await tryImport(EXPORT))).toBe('409 project_mismatch');
  });

  it.each([
    ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['no last line end', (text) => text.trim()],
  ])('imports a file saved with %s', async (_, save) => {
    expect((await tryImport(save(renamed()))).body).toEqual({ events: LINES.length - 1 });
  });

  it.each([
    ['cut between lines', LINES.slice(0, -1).join('\n'), /cut off/],
    ['cut within a line', EXPORT.slice(0, -20), /line/i],
    ['with a line missing', LINES.toSpliced(5, 1).join('\n'), /Event 5 is missing/],
    ['of a newer format', EXPORT.replace('"version":1', '"version":2'), /newer/],
    [
      'whose version is no number',
      EXPORT.replace('"version":1', '"version":{"toString":1}'),
      /version/,
    ],
    [
      'with a newer event',
      extended({ ...firstOf('message.read'), version: 99 }),
      /version 99.*newer/,
    ],
    ['that is empty', '', /empty|header/],
    ...IMPOSSIBLE,
  ])('refuses a file %s, and stores nothing', async (_, text, why) => {
    const before = await projectNames();
    expect((await tryImport(renamed(text))).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(why),
    });
    expect(await projectNames()).toEqual(before);
  });

  it('verifies no project that was imported with two holders of a file', async () => {
    const [, text, why] = IMPOSSIBLE[2];
    // The first release let it in.
    await service()
      .app.get(Replayer)
      .restore(readExport([Buffer.from(renamed(text))], CATALOGUE.events), async () => {});
    expect(await lastCopy().post('admin/verify')).toMatchObject({
      ok: false,
      differences: [{ table: 'holds', example: expect.stringMatching(why) }],
    });
    await lastCopy().post('files/force-release', {
      agent_name: 'api',
      reservation_ids: 9,
      reason: 'Twice',
    });
    expect(await lastCopy().post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it('takes or refuses any damaged file, and what it takes still works', async () => {
    const values = [...EXPORT.matchAll(/(?<=":)("[^"]*"|\d+|null|true|false)/g)];
    const damage = fc.constantFrom(
      'null',
      '0',
      '1',
      '2',
      '-1',
      '1e30',
      '""',
      '"../x"',
      '"\\u0000"',
      '"\\ud800"',
      '"api"',
      '"API"',
      '"nobody"',
      '"message.read"',
      '"0000-01-01T00:00:00Z"',
      `"${'文'.repeat(5000)}"`,
      '[]',
      '{}',
    );
    const cases = fc.sample(fc.tuple(fc.constantFrom(...values), damage), 3 * FUZZ_RUNS);
    let taken = 0;
    for (const [{ 0: old, index }, value] of cases) {
      const where = EXPORT.slice(Math.max(0, index - 60), index) + value.slice(0, 30);
      const before = await projectNames();
      const answer = await tryImport(
        renamed(EXPORT.slice(0, index) + value + EXPORT.slice(index + old.length)),
      );
      const added = (await projectNames()).filter((name) => !before.includes(name));
      if (answer.status !== 200) {
        expect([where, outcomeOf(answer), added]).toEqual([
          where,
          expect.stringMatching(/^400|project_mismatch/),
          [],
        ]);
        continue;
      }
      taken++;
      const project = service().in(added[0]);
      const after = [
        (await project.tryPost('admin/verify')).body,
        outcomeOf(await project.tryPost('session/start', { agent_name: 'api' })),
        outcomeOf(await project.tryReserve('api', 'new.txt')),
        outcomeOf(await project.trySend('api', 'api')),
        outcomeOf(await project.tryGet('mail/thread/2/summary')),
      ];
      expect([where, ...after]).toEqual([
        where,
        { ok: true, differences: [] },
        '200',
        '200',
        '200',
        '200',
      ]);
    }
    // A changed subject is harmless and a changed seq is not, so both must come up.
    expect([taken > cases.length / 10, taken < cases.length / 2]).toEqual([true, true]);
  });

  it.each([
    ['messages', `UPDATE agent_mail.messages SET subject = 'Tampered' WHERE id = 1`],
    ['mailboxes', 'UPDATE agent_mail.mailboxes SET unread = 9'],
    ['holds', 'DELETE FROM agent_mail.holds WHERE id = 3'],
    ['agents', `UPDATE agent_mail.agents SET model = 'tampered'`],
  ])(
    'shows a row of %s corrupted by hand, and mends it with no notice sent again',
    async (table, text) => {
      await tryImport(renamed());
      const project = lastCopy();
      const state = () =>
        Promise.all([
          project.events(),
          project.get('mail/messages'),
          project.inbox('reviewer', { peek: true }),
        ]);
      const before = await state();
      await service().app.get(Database).rows({ text });
      expect(await project.post('admin/verify')).toMatchObject({
        ok: false,
        differences: [{ table }],
      });
      expect(await project.post('admin/rebuild')).toEqual({ events: LINES.length - 1 });
      expect([await project.post('admin/verify'), await state()]).toEqual([
        { ok: true, differences: [] },
        before,
      ]);
    },
  );

  it('gives the same read models as writes that were committed in groups', async () => {
    const names = range(8).map((index) => `a${index}`);
    const project = await service().newProject(...names);
    const work = async (agent_name, index) => {
      for (const round of range(8)) {
        const to = names[(index + round + 1) % 8];
        const { id } = await project.send(agent_name, [to, `new${round}`], {
          thread_id: `t${round % 3}`,
          body_md: `- [${index % 2 ? 'x' : ' '}] step ${round}`,
          ack_required: true,
        });
        await project.post('mail/reply', {
          sender_name: to,
          message_id: id,
          body_md: 'ok',
          reply_all: true,
        });
        await project.post(round % 2 ? 'mail/ack' : 'mail/read', {
          agent_name: to,
          message_id: id,
        });
        await project.tryReserve(agent_name, [`${round}/*.ts`, `own/${index}`], {
          exclusive: index % 2 === 0,
        });
        await project.tryPost('files/handoff', { agent_name, to, subject: 'Yours' });
        await project.post(round % 3 ? 'session/start' : 'session/end', {
          agent_name,
          ...(round % 3 && { session_id: `s${round}` }),
        });
      }
    };
    await Promise.all(names.map(work));
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });

    // A rebuild must also take in the writes that commit while it replays.
    const rebuild = async () => {
      for (let turn = 0; turn < 3; turn++) await project.post('admin/rebuild');
    };
    await Promise.all([rebuild(), ...names.map(work)]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
});
