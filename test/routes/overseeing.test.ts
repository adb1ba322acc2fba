import { LIMITS } from '../../src/protocol/limits.js';
import { outcomeOf } from '../support/client.js';
import { eventually, range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const idsOf = (items) => items.map(({ id }) => id);

describeOnBothDatabases('what a person who oversees the agents asks', (service) => {
  describe('refusals', () => {
    const refusalsIn = async (project, filter) =>
      (await project.get('files/refusals', filter)).refusals;

    it('name only the held paths, and follow the reservation until it ends', async () => {
      const project = await service().newProject('ann', 'bob', 'cy');
      await project.reserve('ann', 'src/auth/**');
      await project.tryReserve('BOB', ['free.ts', 'src/auth/a.ts', 'src/auth/b.ts']);
      await project.tryReserve('bob', 'src/auth/c.ts');
      const refusal = {
        agent_name: 'bob',
        kind: 'reserve',
        refused_at: expect.any(String),
        is_blocked: true,
        reservation_id: 1,
        holder: 'ann',
        held_path: 'src/auth/**',
      };
      expect((await refusalsIn(project)).sort((a, b) => a.path.localeCompare(b.path))).toEqual(
        ['a', 'b', 'c'].map((name) => ({ ...refusal, path: `src/auth/${name}.ts` })),
      );
      expect(await refusalsIn(project, { agent_name: 'ann' })).toEqual([]);

      const handOff = (agent_name, to) =>
        project.post('files/handoff', { agent_name, to, subject: 'Yours' });
      await handOff('ann', 'cy');
      expect((await refusalsIn(project))[0]).toMatchObject({ holder: 'cy', is_blocked: true });
      await handOff('cy', 'bob');
      expect((await refusalsIn(project))[0]).toMatchObject({ is_blocked: false });
      await project.release('bob');
      expect((await refusalsIn(project))[0]).toMatchObject({ holder: 'ann', is_blocked: false });
    });

    it('include a wait that ran out and a denial, but block no agent that has ended', async () => {
      const project = await service().newProject('ann', 'bob');
      await project.reserve('ann', ['a.ts', 'app/']);
      await project.tryReserve('bob', 'a.ts', { wait: 1 });
      await refusalsIn(project);
      const denial = { agent_name: 'bob', paths: ['app/[id].ts', 'c.ts'], reservation_ids: [2] };
      expect(await project.post('files/denial', denial)).toEqual({ holders: ['ann'] });
      expect(await refusalsIn(project)).toMatchObject([{ is_blocked: true }, { is_blocked: true }]);
      await project.post('session/end', { agent_name: 'bob' });
      await project.post('session/start', { agent_name: 'bob' });
      expect(await refusalsIn(project)).toMatchObject([
        { kind: 'edit', path: expect.stringContaining('id'), is_blocked: false },
        { kind: 'reserve', path: 'a.ts', is_blocked: false },
      ]);
    });

    it('name each holder of many files, and end when the reservation is in the way no more', async () => {
      const project = await service().newProject('ann', 'bob', 'cy');
      await project.reserve(
        'ann',
        range(12).map((n) => `src/${n}.ts`),
      );
      await project.reserve('cy', 'src/z.ts');
      await project.tryReserve('bob', 'src/', { exclusive: false });
      await project.release('ann');
      const blockers = async () =>
        (await refusalsIn(project))
          .filter(({ is_blocked }) => is_blocked)
          .map(({ holder }) => holder);
      expect(await blockers()).toEqual(['cy']);
      await project.reserve('cy', 'src/z.ts', { exclusive: false });
      expect(await blockers()).toEqual([]);
      await project.tryReserve('bob', 'src/z.ts');
      expect(await blockers()).toEqual(['cy']);
      await project.reserve('bob', 'src/z.ts', { exclusive: false });
      expect(await blockers()).toEqual([]);
    });

    it('include the claim of a named task whose files are held', async () => {
      const project = await service().newProject('ann', 'bob');
      await project.reserve('ann', 'src/');
      await project.createTask('ann', 'Work', { paths: ['free.ts', 'src/a.ts'] });
      await project.claim('bob');
      expect(await refusalsIn(project)).toEqual([]);
      await project.tryPost('tasks/claim', { agent_name: 'bob', task_id: 1 });
      expect(await refusalsIn(project)).toMatchObject([
        { kind: 'claim', path: 'src/a.ts', is_blocked: true },
      ]);
    });

    it('are bounded, keep the newest, and are not in the log', async () => {
      const names = range(21).map((n) => `worker-${n}`);
      const project = await service().newProject('ann', ...names);
      await project.reserve(
        'ann',
        range(30).map((n) => `src/${n}.ts`),
      );
      const before = await project.events();
      for (const name of names) {
        await project.tryReserve(name, 'src/');
        await refusalsIn(project);
      }
      const refusals = await refusalsIn(project);
      expect(refusals).toHaveLength(LIMITS.refusalsPerProject);
      expect([refusals[0].agent_name, refusals.at(-1).agent_name]).toEqual([names[20], names[1]]);
      expect(await project.events()).toEqual(before);
    });
  });

  it("a waiter's held paths are told from its free ones", async () => {
    const project = await service().newProject('ann', 'bob');
    await project.reserve('ann', 'src/*.sql');
    await project.reserve('bob', ['a.ts', 'b.ts', 'c.ts', 'src/d.sql'], { queue: true });
    expect((await project.get('files/waiters')).waiters).toMatchObject([
      { held_paths: ['src/d.sql'] },
    ]);
    await project.release('bob');
  });

  it('a forced release spares a new holder, and its history says who and why', async () => {
    const project = await service().newProject('ann', 'bob', 'lead');
    await project.reserve('ann', ['a.ts', 'b.ts']);
    await project.post('files/handoff', {
      agent_name: 'ann',
      to: 'bob',
      subject: 'Yours',
      paths: 'a.ts',
    });
    const force = (reservation_ids, holder) =>
      project.tryPost('files/force-release', {
        agent_name: 'lead',
        reason: 'Stuck on sk-live-1234',
        reservation_ids,
        holder,
      });
    expect(outcomeOf(await force([1, 2], 'ann'))).toBe('409 not_holder');
    expect(await project.reservations()).toEqual(['ann b.ts', 'bob a.ts']);
    expect(outcomeOf(await force([1], 'BOB'))).toBe('200');
    await project.release('ann');
    await project.post('admin/redact', { text: 'sk-live-1234', reason: 'A key' });
    const { stretches } = await project.get('files/history');
    expect(stretches.map(({ ended_by, forced }) => [ended_by, forced])).toEqual([
      ['released', undefined],
      ['released', { agent_name: 'lead', reason: 'Stuck on [redacted]' }],
      ['transferred', undefined],
    ]);
    expect(await project.post('admin/verify')).toMatchObject({ ok: true });
  });

  it('the history of a path has what the list of reservations would have named', async () => {
    const project = await service().newProject('ann');
    const paths = ['src/auth/**', '**/*.ts', 'src/{a,b}.md', 'docs/', 'resource:db', 'Makefile'];
    await project.reserve('ann', paths, { files: ['Makefile'] });
    const asked = ['src/auth/login.ts', 'SRC\\B.md', `${project.path}/docs/x.png`, 'src/', '*.c'];
    asked.push('resource:db', 'Makefile', 'Makefile/x.c');
    const named = [];
    for (const path of asked)
      named.push(idsOf((await project.get('files/reservations', { path })).reservations));
    await project.release('ann');
    expect(named.slice(0, 3)).toEqual([[1, 2], [3], [4]]);
    for (const [index, path] of asked.entries())
      expect(idsOf((await project.get('files/history', { path })).stretches).reverse()).toEqual(
        named[index],
      );
    expect(await project.get('files/history', { path: 'src/', limit: 1 })).toMatchObject({
      stretches: [{ id: 3 }],
      has_more: true,
    });
  });

  it('the history of a path is found behind many that only look like it', async () => {
    const project = await service().newProject('ann');
    await project.reserve('ann', 'src/api/old.ts');
    for (const part of ['a', 'b'])
      await project.reserve(
        'ann',
        range(700).map((n) => `src/${part}/${n}.ts`),
      );
    const { stretches } = await project.get('files/history', { path: '**/api/*.ts' });
    expect(idsOf(stretches)).toEqual([1]);
  });

  describe('unanswered mail', () => {
    it('leaves out answers and reports once read, and notices to those who have gone', async () => {
      const project = await service().newProject('ann', 'bob');
      const { id } = await project.send('ann', 'bob', { importance: 'urgent' });
      await project.post('mail/reply', { sender_name: 'bob', message_id: id, body_md: 'Done.' });
      await project.createTask('ann', 'Work', { paths: 'a.ts' });
      await project.claim('bob');
      await project.finish('bob', 1);
      await project.reserve('bob', 'b.ts');
      await project.post('files/force-release', {
        agent_name: 'ann',
        reservation_ids: 2,
        reason: 'Mine',
      });
      const listed = async () => idsOf((await project.get('mail/unanswered')).messages);
      expect(await listed()).toEqual([2, 4, 3]);
      await project.post('mail/read', { agent_name: 'ann', message_ids: [2, 3] });
      await project.post('session/end', { agent_name: 'bob' });
      expect(await listed()).toEqual([]);
    });

    it('has a question that was read, until it is answered or its agent is retired', async () => {
      const project = await service().newProject('ann', 'bob', 'cy');
      await project.send('ann', 'bob', { subject: 'For your information' });
      const { id } = await project.send('ann', ['bob', 'cy'], { subject: 'May I deploy?' });
      for (const agent_name of ['bob', 'cy'])
        await project.post('mail/read', { agent_name, message_id: id });
      expect(await project.get('mail/unanswered')).toMatchObject({
        messages: [{ id, awaiting_reply: ['bob', 'cy'] }],
        total: 1,
      });
      const ofBob = await project.get('mail/unanswered', { agent_name: 'BOB' });
      expect(ofBob.messages).toMatchObject([{ id, awaiting_reply: ['bob'] }, { id: 1 }]);

      await project.post('mail/reply', { sender_name: 'bob', message_id: id, body_md: 'Yes.' });
      expect((await project.get('mail/unanswered')).messages).toMatchObject([
        { awaiting_reply: ['cy'] },
      ]);
      await project.post('session/end', { agent_name: 'cy' });
      await project.post('agents/retire', { agent_name: 'ann', names: 'cy' });
      expect(await project.get('mail/unanswered')).toEqual({
        messages: [],
        total: 0,
        has_more: false,
      });
    });

    it('goes by importance, in pages that miss nothing', async () => {
      const project = await service().newProject('ann', 'bob');
      for (const importance of ['urgent', 'low', 'high', 'normal', 'urgent', 'normal'])
        await project.send('ann', 'bob', { importance, ack_required: true });
      const page = (after_id) => project.get('mail/unanswered', { limit: 3, after_id });
      const first = await page();
      await project.post('mail/ack', { agent_name: 'bob', message_id: 3 });
      const pages = [first, await page(3), await page(2)];
      expect(pages.map((each) => [idsOf(each.messages), each.total, each.has_more])).toEqual([
        [[5, 1, 3], 6, true],
        [[6, 4, 2], 5, false],
        [[], 5, false],
      ]);
    });
  });

  it('a strict reply refuses a mistyped name, but not one that the message has', async () => {
    const project = await service().newProject('ann', 'bob');
    const { id } = await project.send('ann', ['bob', 'human']);
    const reply = (more) =>
      project.tryPost('mail/reply', {
        sender_name: 'bob',
        message_id: id,
        body_md: 'Yes',
        strict: true,
        ...more,
      });
    expect(outcomeOf(await reply({ to: 'anne' }))).toBe('404 unknown_agent');
    expect(outcomeOf(await reply({ to: 'HUMAN', reply_all: true }))).toBe('200');
  });

  it('a write with Agent-Program starts its agent, unless it is refused', async () => {
    const project = await service().newProject('ann');
    await project.send('ann', 'human');
    const send = (sender_name, to) =>
      project.tryPost(
        'mail/send',
        { sender_name, to, subject: 'Hi', strict: true },
        { headers: { 'Agent-Program': 'dashboard' } },
      );
    const before = await project.events();
    expect(outcomeOf(await send('opertor', 'anne'))).toBe('404 unknown_agent');
    expect(await project.events()).toEqual(before);
    for (const name of ['operator', 'HUMAN', 'ann'])
      expect(outcomeOf(await send(name, 'ann'))).toBe('200');
    expect((await project.get('agents', { limit: 9 })).agents).toMatchObject([
      { agent_name: 'ann', program: null },
      { agent_name: 'human', program: 'dashboard', status: 'active' },
      { agent_name: 'operator', program: 'dashboard', status: 'active' },
    ]);
    expect(await project.post('admin/verify')).toMatchObject({ ok: true });
  });

  describe('tasks', () => {
    it('can be cancelled by force, as they were seen, and both parties are told', async () => {
      const project = await service().newProject('lead', 'worker', 'human');
      const seen = await project.createTask('lead', 'Style', { paths: 'a.css' });
      await eventually(() => Date.now() > Date.parse(seen.updated_at) + 5);
      const { updated_at } = await project.claim('worker');
      const finish = async (more) =>
        outcomeOf(
          await project.tryPost('tasks/finish', {
            agent_name: 'human',
            task_id: 1,
            state: 'cancelled',
            force: true,
            ...more,
          }),
        );
      expect(await finish({ force: false })).toBe('409 not_holder');
      expect(await finish({ state: 'done' })).toBe('409 not_holder');
      expect(await finish({ updated_at: seen.updated_at })).toBe('409 task_unavailable');
      expect(await finish({ updated_at })).toBe('200');
      expect(await finish({ updated_at })).toBe('200');
      expect((await project.get('files/history')).stretches).toMatchObject([
        { forced: { agent_name: 'human', reason: 'Task 1 is cancelled: Style' } },
      ]);
      for (const name of ['lead', 'worker'])
        expect(await project.subjects(name)).toEqual(['Task 1 is cancelled: Style']);
    });

    it('are listed newest first, with their counts', async () => {
      const project = await service().newProject('lead');
      for (const n of range(5)) await project.createTask('lead', `Task ${n}`);
      await project.claim('lead');
      const input = { state: 'open', sort: 'newest', before_id: 5, limit: 2, counts: true };
      expect(await project.get('tasks', input)).toMatchObject({
        tasks: [{ id: 4 }, { id: 3 }],
        has_more: true,
        counts: { open: 4, claimed: 1, done: 0, failed: 0, cancelled: 0 },
      });
    });
  });
});
