import { outcomeOf } from '../support/client.js';
import { eventually, range } from '../support/processes.js';
import { SMALL_HEAP } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

const KiB = 1024;
const wide = (count) => '𠮷'.repeat(count);
const names = (count) => range(count).map((index) => `${index}`.padStart(4, '0') + wide(60));
const files = (count, folder = '') => range(count).map((index) => `${folder}${index}.ts`);

describeOnBothDatabases(
  'with a heap of 512 MB',
  (service) => {
    let project;
    beforeEach(async () => {
      project = await service().newProject('api', 'web');
    });
    const send = (more) => project.trySend('api', 'web', more);
    const reserve = (paths, more) => project.tryReserve('api', paths, more);
    const start = (more) => project.tryPost('session/start', { agent_name: 'api', ...more });
    const post = (body) => project.fetch('session/start', { method: 'POST', body });

    it.each(
      [
        [
          'a request',
          2048 * KiB,
          (n) => post(JSON.stringify({ project_path: project.path }).padEnd(n)),
          413,
        ],
        [
          'a body',
          256 * KiB,
          (n) => send({ body_md: '文'.repeat(n / 3).padEnd(Math.floor(n / 3) + (n % 3)) }),
          413,
        ],
        ['a subject', 2000, (n) => send({ subject: wide(n) })],
        ['a reason', 2000, (n) => reserve('a.ts', { reason: wide(n) })],
        ['a task', 2000, (n) => start({ task_description: wide(n) })],
        [
          'a query',
          2000,
          async (n) => (
            await send(),
            project.tryGet('mail/search', { query: 'ab '.repeat(n).slice(0, Math.min(n, 20_000)) })
          ),
        ],
        [
          'a label',
          200,
          (n) => start({ program: wide(n), session_id: wide(n), idempotency_key: wide(n) }),
        ],
        ['a name', 64, (n) => start({ agent_name: wide(n) })],
        ["a thread's name", 64, (n) => send({ thread_id: wide(n) })],
        ["a project's name", KiB, (n) => start({ project_path: project.path.padEnd(n, 'a') })],
        ['a path', KiB, (n) => reserve('a/'.repeat(n).slice(0, n))],
        ['alternatives', 256, (n) => reserve('{a,b}'.repeat(Math.ceil(Math.log2(n))))],
        ['recipients', 500, (n) => send({ to: n > 501 ? range(n).map(String) : names(n) })],
        [
          'paths',
          1000,
          (n) => reserve(n > 1001 ? files(n) : files(n, 'a/'.repeat(508)), { reason: wide(2000) }),
        ],
        [
          'ids',
          1000,
          (n) =>
            project.tryPost('files/force-release', {
              agent_name: 'api',
              reason: 'x',
              reservation_ids: range(n).map((id) => id + 1),
            }),
        ],
        ['a time to live', 604_800, (n) => reserve('a.ts', { ttl_seconds: n })],
        ['a wait', 300, (n) => reserve('a.ts', { wait: n })],
        ['a page', 200, (n) => project.tryGet('mail/messages', { limit: n })],
      ].map(([what, limit, call, status = 400]) => [what, limit, call, status]),
    )('%s is taken at %i, and refused just above and far above', async (_, limit, call, status) => {
      const statuses = [];
      for (const size of [limit, limit + 1, limit * 100]) statuses.push((await call(size)).status);
      expect(statuses).toEqual([200, status, status]);
    });

    it('nesting is refused past 32 levels, before it is built', async () => {
      const nested = async (depth) =>
        (await post(`{"model": ${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`)).body.detail;
      expect([await nested(32), await nested(33), await nested(1_000_000)]).toEqual([
        expect.stringContaining('must be a string'),
        expect.stringContaining('more than 32 deep'),
        expect.stringContaining('more than 32 deep'),
      ]);
    });

    it('a page ends at 10,000 recipients, and the next has the rest', async () => {
      const to = names(500);
      for (let turn = 0; turn < 23; turn++)
        await project.send('api', to, { thread_id: `t${turn}` });
      for (const [route, input] of [
        ['mail/outbox', { agent_name: 'api' }],
        ['mail/messages', {}],
        ['mail/inbox', { agent_name: to[0] }],
        ['mail/search', { query: 'hello', sort: 'newest' }],
      ]) {
        const first = await project.get(route, { ...input, limit: 200 });
        const next = await project.get(route, { ...input, before_id: first.messages.at(-1).id });
        const pages = [first, next].map(({ messages, has_more }) => [messages.length, has_more]);
        expect(pages).toEqual([
          [20, true],
          [3, false],
        ]);
      }
      expect(await project.get('mail/threads', { limit: 200 })).toMatchObject({ has_more: true });
    });

    it("a handoff's message stays within a body's limit, or the handoff is refused", async () => {
      await project.reserve('api', files(1000, 'src/'));
      const handOff = (bytes) =>
        project.tryPost('files/handoff', {
          agent_name: 'api',
          to: 'web',
          subject: 'Yours',
          branch: 'b',
          body_md: '.'.repeat(bytes),
        });
      expect(outcomeOf(await handOff(256 * KiB))).toBe('413 too_large');
      const { body_md } = (await handOff(255 * KiB)).body.message;
      expect(body_md.length).toBeLessThanOrEqual(256 * KiB);
      expect(body_md.slice(-1100)).toMatch(/src\/0\.ts.*- and 9\d\d more\n\nBranch: `b`$/s);
    });

    it("a reply's subject stays within a subject's limit", async () => {
      const { id } = await project.send('api', 'web', { subject: wide(2000) });
      const { message } = await project.post('mail/reply', {
        sender_name: 'web',
        message_id: id,
        body_md: '',
      });
      expect([...message.subject]).toHaveLength(2000);
    });

    it('intricate patterns are refused to their holder, and cost others nothing', async () => {
      const tooMuch = `**/${'{a,b}/'.repeat(8)}${'directory/'.repeat(90)}*`;
      const reserveAll = async (name, pathOf) => {
        for (let turn = 0; ; turn++) {
          const { body } = await project.tryReserve(
            name,
            range(100).map((index) => pathOf(`${name}${turn}x${index}`)),
            { exclusive: false },
          );
          if (body.status) return body;
        }
      };
      expect((await reserve([tooMuch, `a/${tooMuch}`])).body.detail).toMatch(
        /too intricate to keep: your/,
      );
      const refusals = [];
      for (const agent_name of ['a', 'b', 'c', 'd']) {
        await start({ agent_name });
        refusals.push((await reserveAll(agent_name, (name) => `**/*[q]?${name}*`)).detail);
      }
      expect(refusals).toEqual([
        ...Array(3).fill(expect.stringMatching(/your patterns/)),
        expect.stringMatching(/the project's patterns/),
      ]);

      // A pattern that is held already can be reserved again.
      await project.reserve('a', '**/*[q]?a0x0*', { exclusive: false });
      await project.reserve('web', ['README.md', ...files(999, 'src/components/')]);
      expect(
        (await project.get('files/reservations', { path: 'README.md' })).reservations,
      ).toHaveLength(1);
      expect((await project.post('files/check', { paths: 'src/*.md' })).truncated).toBe(true);
    });

    describe('and more reservations than one transaction keeps', () => {
      const COUNT = 2300;
      const reason = wide(2000);
      async function reserveMany(more) {
        for (const paths = files(COUNT, 'src/'); paths.length > 0;)
          await project.reserve('api', paths.splice(0, 1000), { reason, ...more });
      }
      const countOf = async (type) => (await project.events(type)).length;
      const truncated = [
        { code: 'reservations_truncated', detail: expect.stringContaining(`All ${COUNT}`) },
      ];

      it('they are renewed, handed off and released, with a bounded answer', async () => {
        await reserveMany();
        const lastRead = await project.get('files/reservations', {
          path: '.',
          after_id: COUNT - 1,
        });
        const conflict = await project.tryReserve('web', ['.', `src/${COUNT - 1}.ts`]);
        const past = await project.get('files/reservations', {
          path: `src/${COUNT - 1}.ts`,
          at: new Date().toISOString(),
        });
        expect([
          lastRead.reservations[0],
          conflict.body.conflicts.at(-1).reservation,
          past.reservations[0],
        ]).toMatchObject(Array(3).fill({ id: COUNT, reason }));

        const key = { idempotency_key: 'k' };
        for (const [route, input] of [
          ['files/renew', { agent_name: 'api' }],
          ['files/handoff', { agent_name: 'api', to: 'web', subject: 'Yours' }],
          ['files/release', { agent_name: 'web' }],
        ]) {
          const first = await project.tryPost(route, { ...input, ...key });
          expect(first.body.warnings).toEqual(truncated);
          expect((await project.tryPost(route, { ...input, ...key })).text === first.text).toBe(
            true,
          );
        }
        for (const type of ['renewed', 'transferred', 'released'])
          expect(await countOf(`reservation.${type}`)).toBe(COUNT);
        expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
      });

      it('they end with their session, asked for or timed out', async () => {
        await reserveMany({ reason: 'Short' });
        const { released, warnings } = await project.post('session/end', { agent_name: 'api' });
        expect([released.length, warnings, await project.reservations()]).toEqual([
          COUNT,
          undefined,
          [],
        ]);

        await reserveMany({ reason: 'Short' });
        await start({ idle_timeout_seconds: 1 });
        await eventually(async () => (await countOf('session.ended')) === 2);
        expect(await project.reservations()).toEqual([]);
      });
    });
  },
  {},
  SMALL_HEAP,
);
