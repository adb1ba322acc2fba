import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('search', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('api', 'web');
  });
  const write = (body_md, more) => project.send('api', 'web', { subject: 'x', body_md, ...more });
  const find = async (query, more) =>
    (await project.get('mail/search', { query, ...more })).messages.map(({ id }) => id);

  it.each(JSON.parse(readFileSync('test/fixtures/search.json', 'utf8')))(
    'for $query in $text is $found',
    async ({ text, query, found }) => {
      await write(text);
      expect(await find(query)).toEqual(found ? [1] : []);
    },
  );

  it('reaches the end of the largest body, with terms far apart', async () => {
    await write(`opening ${'token 认证 '.repeat(20_000)} token refresh 结束标记`);
    for (const query of ['"token refresh"', 'opening 结束', 'refresh -absent'])
      expect(await find(query)).toEqual([1]);
    expect(await find('opening -refresh')).toEqual([]);
    expect((await project.get('mail/search', { query: 'refresh' })).messages[0].snippet).toContain(
      'token refresh',
    );
  });

  it('ranks a subject first, filters, and pages through every match', async () => {
    await write('', { subject: 'cache', importance: 'high', thread_id: 'perf' });
    await Promise.all(range(230).map(() => write('the cache')));
    await project.send('web', 'api', { body_md: 'cache' });
    expect(await find('cache', { before_id: 100, limit: 1 })).toEqual([1]);
    for (const filter of [{ min_importance: 'high' }, { thread_id: 'perf' }])
      expect(await find('cache', filter)).toEqual([1]);
    for (const filter of [{ from: 'web' }, { to: 'api' }])
      expect(await find('cache', filter)).toEqual([232]);
    expect(await find('cache', { since: '2999-01-01T00:00:00Z' })).toEqual([]);
    const newest = await find('cache', { sort: 'newest', limit: 200 });
    const rest = await find('cache', { sort: 'newest', limit: 200, before_id: newest.at(-1) });
    expect([...newest, ...rest]).toEqual(range(232).map((index) => 232 - index));
  });

  it("never finds another project's mail, even by what it lacks", async () => {
    const other = await service().newProject('api');
    for (const body_md of ['secret', 'secret '.repeat(1000)])
      await other.send('api', 'web', { body_md });
    await write('plain');
    expect([await find('secret'), await find('secr*'), await find('-secret')]).toEqual([
      [],
      [],
      [1],
    ]);
  });

  it('finds old mail through the index, and common words without it', async () => {
    const other = await service().newProject('api');
    await other.send('api', 'web', { body_md: 'ancient' });
    await write('ancient getUserById 认证模块');
    await write(`${'long '.repeat(1000)} ancient`);
    for (const round of range(25))
      await Promise.all(
        range(100).map((index) => write(index % 12 ? `filler ${round}` : 'common')),
      );
    for (const query of ['get_user_by_id', '认证', 'ancient -long'])
      expect(await find(query)).toEqual([1]);
    expect(await find('anc*', { sort: 'newest' })).toEqual([2, 1]);
    expect(await find('common', { limit: 200 })).toHaveLength(200);
  });

  it('says when a match is approximate', async () => {
    await write('auth is done');
    expect(await project.get('mail/search', { query: 'authorisation' })).toMatchObject({
      approximate: true,
      messages: [{ id: 1 }],
    });
    expect((await project.get('mail/search', { query: 'auth' })).approximate).toBe(false);
  });

  it('finds any text by itself, and takes any text as a query', async () => {
    const unit = fc.oneof(
      fc.constantFrom(...' \'\\:&|!()<>*-"_aZ9认ー'),
      fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
    );
    const texts = fc
      .sample(fc.string({ unit, minLength: 1 }), 100)
      .filter((text) => text.trim() && !text.includes('\0'));
    for (const text of texts) {
      const { id } = await write(`word ${text}`);
      await find(text);
      expect([
        text,
        await find(`"word ${text.replace(/["“”＂]/g, ' ')}"`, { sort: 'newest', limit: 1 }),
      ]).toEqual([text, [id]]);
    }
  });
});
