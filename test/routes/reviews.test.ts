import { outcomeOf } from '../support/client.js';
import { eventually } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const [ONE, TWO] = ['a', 'b'].map((digit) => digit.repeat(40));

describeOnBothDatabases('tasks that carry their code', (service) => {
  let project;
  beforeEach(async () => (project = await service().newProject('lead', 'a', 'b', 'c')));
  afterEach(async () =>
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] }),
  );

  const create = async (subject, more) => (await project.createTask('lead', subject, more)).id;
  const claim = (agent_name, more) => project.post('tasks/claim', { agent_name, ...more });
  const taskOf = async (ids) => (await project.get('tasks', { ids })).tasks[0];

  async function work(agent_name, task_id, more) {
    const claimed = await claim(agent_name, { task_id });
    return { ...claimed, ...(await project.finish(agent_name, task_id, more)) };
  }
  const awaitedBy = async (id) => (await taskOf(id)).waits_for.map(({ task_id }) => task_id);

  it('show their own last finish, though several share a thread', async () => {
    for (const subject of ['API', 'Page']) await create(subject, { thread_id: 'Plan' });
    const { task } = await work('a', 1, { body_md: 'One.\n\nTwo.', branch: 'a`pi', commit: ONE });
    await work('b', 2);
    expect(task).toMatchObject({
      result: 'One.\n\nTwo.',
      branch: 'a`pi',
      commit: ONE,
      attempts: 1,
    });
    expect((await project.get('tasks')).tasks).toEqual([
      task,
      expect.objectContaining({ result: null, branch: null, landed_at: null }),
    ]);
  });

  it('say that a long result is cut, and which message has all of it', async () => {
    await create('API');
    await create('Page', { after: 1 });
    await work('a', 1, { body_md: '长'.repeat(20_000) });
    for (const { result, result_truncated, message_id } of [
      await taskOf(1),
      (await claim('b')).builds_on[0],
    ]) {
      expect([result.length, result_truncated]).toEqual([16_000, true]);
      expect((await project.get(`mail/messages/${message_id}`)).message.body_md).toHaveLength(
        20_000,
      );
    }
  });

  it('tell the next claimer of each attempt and reopening, and keep their branch until they are done', async () => {
    await create('Work');
    await project.post('session/start', { agent_name: 'a', branch: 'first', host: 'laptop' });
    await claim('a');
    await project.post('session/end', { agent_name: 'a' });
    await work('b', 1, { state: 'failed', body_md: 'No key.', branch: 'second', commit: ONE });
    await project.finish('lead', 1, { state: 'open', body_md: 'It is set.' });
    const { task, earlier } = await claim('c');
    expect(task).toMatchObject({ attempts: 3, branch: 'second' });
    expect(earlier).toMatchObject([
      { agent_name: 'a', outcome: 'session_ended', body_md: '', branch: 'first', host: 'laptop' },
      { agent_name: 'b', outcome: 'failed', body_md: 'No key.', branch: 'second', commit: ONE },
      { agent_name: 'lead', outcome: 'reopened', body_md: 'It is set.' },
    ]);
    expect((await project.finish('c', 1)).task).toMatchObject({ branch: null, result: null });
  });

  it('land once, and only with the work that was seen', async () => {
    await create('Work');
    await work('a', 1, { branch: 'w', commit: ONE });
    const { unlanded } = await project.get('changes/reports');
    const report = async (tasks) =>
      (await project.post('tasks/landed', { tasks, landed_in: TWO })).task_ids;
    await project.finish('lead', 1, { state: 'open' });
    expect(await report(unlanded)).toEqual([]);
    await work('a', 1, { branch: 'w', commit: TWO });
    const newer = [{ ...unlanded[0], commit: TWO }];
    expect([await report(unlanded), await report(newer), await report(newer)]).toEqual([
      [],
      [1],
      [],
    ]);
    expect((await taskOf(1)).landed_at).toEqual(expect.any(String));
    expect((await project.finish('lead', 1, { state: 'open' })).task.landed_at).toBeNull();
  });

  it('lose a result with its report, in stored answers too', async () => {
    const secret = 'The key is sk-4f9a8b7c6d5e';
    await create('API');
    await create('Page', { after: 1 });
    const { message_id } = (
      await work('a', 1, { body_md: secret, branch: 'api', idempotency_key: 'f' })
    ).task;
    await claim('b', { idempotency_key: 'c' });
    await project.post('admin/redact', { message_id, reason: 'A key' });
    const again = [
      await claim('b', { idempotency_key: 'c' }),
      await claim('b', { task_id: 2 }),
      await project.finish('a', 1, { body_md: secret, branch: 'api', idempotency_key: 'f' }),
    ];
    expect(JSON.stringify(again)).not.toMatch(/sk-4f|API/);
    expect(await taskOf(1)).toMatchObject({ result: null, branch: 'api' });
  });

  it('are kept from their named reviewer, and a review that only their author could do is told of', async () => {
    await project.post('session/start', { agent_name: 'a', roles: 'reviewer' });
    await create('Work');
    await create('By name', { reviews: 1, to: 'b' });
    await create('By role', { reviews: 1, role: 'reviewer' });
    expect(await project.claim('b')).toBeNull();
    await work('a', 1);
    expect((await project.inbox('lead', { from: 'agent-mail' })).messages).toMatchObject([
      { importance: 'high', subject: 'Only a could do this review, and it is the author: By role' },
    ]);
  });

  describe('a review', () => {
    beforeEach(async () => {
      await create('Work');
      await create('Review', { reviews: 1 });
      await create('After the work', { after: 1 });
      await create('After the review', { after: 2 });
      await work('a', 1, { branch: 'w', commit: ONE, body_md: 'Done.' });
    });
    const sendBack = (task_id = 2) =>
      work('b', task_id, { verdict: 'request_changes', body_md: 'It leaks.' });

    it('holds back what comes after either until it approves', async () => {
      const held = async () => [await awaitedBy(3), await awaitedBy(4)];
      expect(await held()).toEqual([[2], [2]]);
      expect((await sendBack()).task).toMatchObject({
        state: 'open',
        verdict: 'request_changes',
        waits_for: [{ task_id: 1 }],
      });
      expect(await held()).toEqual([[1, 2], [2]]);
      await work('a', 1, { branch: 'w', commit: TWO });
      expect(await held()).toEqual([[2], [2]]);
      const { builds_on, earlier } = await work('b', 2, { verdict: 'approve' });
      expect([builds_on[0].commit, earlier[0].commit, await held()]).toEqual([TWO, ONE, [[], []]]);
      expect((await claim('c', { task_id: 4 })).builds_on).toMatchObject([
        { task_id: 1, commit: TWO },
        { task_id: 2, commit: TWO },
      ]);
    });

    it('is not for its author, and needs a verdict, which no other task takes', async () => {
      expect((await claim('a')).nearest[0]).toMatchObject({
        task_id: 2,
        waits_for: [{ kind: 'agent', other_than: 'a' }],
      });
      await create('Plain');
      await claim('b', { task_id: 2 });
      await claim('c', { task_id: 5 });
      const tryFinish = (agent_name, task_id, more) =>
        project.tryPost('tasks/finish', { agent_name, task_id, ...more });
      const tryCreate = (more) =>
        project.tryPost('tasks/create', { agent_name: 'lead', subject: 'No', ...more });
      const refused = await Promise.all([
        tryFinish('b', 2),
        tryFinish('b', 2, { state: 'failed', verdict: 'approve' }),
        tryFinish('c', 5, { verdict: 'approve' }),
        tryCreate({ reviews: 1, to: 'A' }),
        tryCreate({ reviews: 2 }),
      ]);
      expect(refused.map(outcomeOf)).toEqual(Array(5).fill('400 invalid_request'));
    });

    it('sends the work back to its author alone, until that session ends', async () => {
      await sendBack();
      expect((await project.inbox('a', { from: 'b' })).messages).toMatchObject([
        { importance: 'high', subject: 'Task 2 asks for changes: Review', body_md: 'It leaks.' },
      ]);
      await eventually(async () =>
        (await project.subjects('a')).includes('A task is ready for you: Work'),
      );
      const refused = await project.tryPost('tasks/claim', { agent_name: 'c', task_id: 1 });
      expect([await project.claim('c'), refused.body.detail]).toEqual([
        null,
        expect.stringContaining('kept for a'),
      ]);
      await project.post('session/end', { agent_name: 'a' });
      expect((await claim('c')).earlier).toMatchObject([
        { agent_name: 'a', outcome: 'done', commit: ONE },
        { agent_name: 'b', outcome: 'request_changes', body_md: 'It leaks.', commit: ONE },
      ]);
    });

    it('sends the work of an author who has ended to anyone', async () => {
      await project.post('session/end', { agent_name: 'a' });
      await sendBack();
      expect((await project.claim('c')).id).toBe(1);
    });

    it('approves only the commit that it was given', async () => {
      await create('Approved early', { reviews: 1 });
      await create('Approved late', { reviews: 1 });
      await work('c', 5, { verdict: 'approve' });
      await claim('c', { task_id: 6 });
      await sendBack();
      await work('a', 1, { commit: TWO });
      expect(await project.finish('c', 6, { verdict: 'approve' })).toMatchObject({
        task: { state: 'open', commit: ONE },
        warnings: [{ code: 'work_changed' }],
      });
      expect(await awaitedBy(3)).toEqual([2, 5, 6]);
    });

    it('is open again when the creator reopens the work that it approved', async () => {
      await work('b', 2, { verdict: 'approve' });
      await project.finish('lead', 1, { state: 'open' });
      expect([await awaitedBy(2), await awaitedBy(4)]).toEqual([[1], [2]]);
    });

    it('strands both if it fails, and lets the work through if it is cancelled', async () => {
      await work('b', 2, { state: 'failed' });
      expect([(await taskOf(3)).stranded, (await taskOf(4)).stranded]).toEqual([true, true]);
      expect(await project.subjects('lead')).toContain(
        'Stranded, as task 2 has failed: After the work and 1 more',
      );
      await project.finish('lead', 2, { state: 'cancelled' });
      expect([(await project.claim('c')).id, (await taskOf(4)).stranded]).toEqual([3, true]);
    });

    it('is not waived by its claimer', async () => {
      await claim('b', { task_id: 2 });
      const refused = await project.tryPost('tasks/finish', {
        agent_name: 'b',
        task_id: 2,
        state: 'cancelled',
      });
      expect([outcomeOf(refused), await awaitedBy(3)]).toEqual(['409 not_holder', [2]]);
    });

    it('that waits for other tasks too still holds back, and may close no cycle by that', async () => {
      await create('Tests');
      await create('Deploy', { after: 3 });
      const tryUpdate = (after) =>
        project.tryPost('tasks/update', { agent_name: 'lead', task_id: 2, after });
      await tryUpdate(5);
      expect(await awaitedBy(3)).toEqual([2]);
      const second = project.tryPost('tasks/create', {
        agent_name: 'lead',
        subject: 'No',
        reviews: 1,
        after: 6,
      });
      expect([(await tryUpdate(6)).body.detail, outcomeOf(await second)]).toEqual([
        expect.stringContaining('task 2 after task 6 after task 3 after task 2'),
        '400 invalid_request',
      ]);
      await project.finish('lead', 5, { state: 'cancelled' });
      expect(await project.subjects('lead')).toContain(
        'Stranded, as task 5 is cancelled: Review and 3 more',
      );
    });

    it('warns an author who sends the same commit again', async () => {
      await sendBack();
      expect((await work('a', 1, { commit: ONE })).warnings).toMatchObject([
        { code: 'same_commit' },
      ]);
    });

    it('may come after a task that follows the work, or turn to other work', async () => {
      const update = (more) =>
        project.post('tasks/update', { agent_name: 'lead', task_id: 2, ...more });
      const seen = [];
      for (const more of [{ after: 3 }, { after: [] }, { reviews: null, after: 1 }]) {
        await update(more);
        seen.push(await awaitedBy(3));
      }
      expect([seen, (await project.claim('c', { task_id: 3 })).id]).toEqual([[[], [2], []], 3]);
    });
  });
});
