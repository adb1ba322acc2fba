import { stalls } from '../../src/attention/agents.rules.js';
import { tasksWithoutTaker } from '../../src/attention/work.rules.js';
import { describeOnBothDatabases } from '../support/suites.js';

const commit = 'a'.repeat(40);

describeOnBothDatabases('what needs the person', (service) => {
  let project;
  beforeEach(async () => {
    project = await service().newProject('lead', 'ann', 'bob');
  });
  const items = async (input) => (await project.get('attention', input)).items;
  const said = async () =>
    (await items()).map(({ kind, agent_name, detail }) => `${kind}: ${agent_name} ${detail}`);
  const doing = (agent_name, activity) =>
    project.post('session/activity', { agent_name, activity });

  it('keeps the time and key of a dialog while it lasts, and no longer', async () => {
    const dialog = async () => (await doing('ann', 'needs_person'), (await items())[0]);
    const first = await dialog();
    expect(await dialog()).toEqual(first);
    await doing('ann', 'working');
    expect([await items(), (await dialog()).key === first.key]).toEqual([[], false]);
    await project.post('session/end', { agent_name: 'ann' });
    expect(await items()).toEqual([]);
  });

  it.each([
    ['- [ ] Which port?', 1],
    ['- [x] Which port?', 0],
    ['## Which port? ##', 1],
    ['Which port?\n---', 1],
    ['| Topic | Open |\n|---|---|\n| Which port? | yes |', 1],
    ['| 事项 |\n|---|\n| 用哪个端口？ |', 1],
    ['> ## Which port?', 0],
    ['| Route |\n|---|\n| `a?` |', 0],
  ])('finds the question in %j (%i)', async (body_md, count) => {
    await project.send('ann', 'bob', { body_md });
    expect(await items()).toHaveLength(count);
  });

  it('closes a question by a reply to it, or a message to its asker in its thread', async () => {
    const ask = (name) => project.send(name, 'bob', { thread_id: 'T', body_md: 'Why?' });
    const [first] = [await ask('ann'), await ask('ann'), await ask('lead')];
    const open = async () => (await items()).map(({ message }) => message.id);
    await project.send('bob', 'ann');
    expect(await open()).toEqual([3, 2, 1]);
    await project.post('mail/reply', {
      sender_name: 'bob',
      message_id: first.id,
      to: 'bob',
      body_md: 'So.',
    });
    expect(await open()).toEqual([3, 2]);
    await project.send('bob', 'lead', { thread_id: 't' });
    expect([await open(), await project.post('admin/verify')]).toEqual([
      [2],
      { ok: true, differences: [] },
    ]);
    expect(await project.get('attention', { limit: 1 })).toMatchObject({ more: [] });
  });

  it('drops a copy, and a landing whose task was cancelled', async () => {
    await project.send('ann', 'lead', { cc: 'bob', importance: 'urgent' });
    await project.post('mail/ack', { agent_name: 'lead', message_id: 1 });
    await project.createTask('lead', 'Spike');
    await project.post('landings/join', {
      target: 'main',
      commit,
      task_ids: [1],
      host: 'laptop',
      clone: 'one',
    });
    await project.post('landings/end', { landing_id: 1, state: 'failed' });
    expect(await items()).toMatchObject([{ kind: 'failed_landing' }]);
    await project.finish('lead', 1, { state: 'cancelled' });
    expect(await said()).toEqual([]);
  });

  it('keeps a failed landing when other work lands from no branch, or the same on another target', async () => {
    const landings = [{}, { commit: 'b'.repeat(40) }, { target: 'next' }];
    for (const [at, more] of landings.entries()) {
      await project.post('landings/join', {
        target: 'main',
        commit,
        host: 'laptop',
        clone: 'one',
        ...more,
      });
      await project.post('landings/end', {
        landing_id: at + 1,
        state: at === 0 ? 'failed' : 'landed',
      });
    }
    expect(await items()).toMatchObject([{ kind: 'failed_landing', landing_id: 1 }]);
  });

  it('does not call an agent blocked that has had the file since', async () => {
    await project.reserve('ann', 'a.ts');
    await project.tryReserve('bob', 'a.ts');
    await project.release('ann');
    await project.reserve('bob', 'a.ts');
    await project.release('bob');
    await project.reserve('lead', 'a.ts');
    expect(await said()).toEqual([]);
  });

  it('follows work from a failure, through its review and a landing that fails, to the target', async () => {
    await project.post('tasks/plan', {
      agent_name: 'lead',
      tasks: [
        { key: 'a', subject: 'API' },
        { subject: 'Review', reviews: 'a' },
      ],
    });
    await project.finish('ann', (await project.claim('ann')).id, { state: 'failed' });
    expect(await said()).toEqual([
      'stranded: ann has failed at task 1 "API", so task 2 cannot run',
    ]);
    await project.finish('lead', 1, { state: 'open' });
    await project.finish('ann', (await project.claim('ann', { task_id: 1 })).id, {
      branch: 'api',
      commit,
    });
    expect(await said()).toEqual([]);
    await project.finish('bob', (await project.claim('bob')).id, { verdict: 'approve' });
    expect(await said()).toEqual([
      'unlanded: ann has finished task 1 "API", which is not in the target',
    ]);

    const join = () =>
      project.post('landings/join', {
        agent_name: 'ann',
        target: 'main',
        branch: 'api',
        commit,
        task_ids: [1],
        host: 'laptop',
        clone: 'one',
      });
    await join();
    expect(await said()).toEqual([]);
    await project.post('landings/end', {
      agent_name: 'ann',
      landing_id: 1,
      state: 'conflict',
      files: ['a.ts'],
    });
    expect(await items()).toMatchObject([
      {
        kind: 'failed_landing',
        host: 'laptop',
        branch: 'api',
        detail: expect.stringContaining('a.ts'),
      },
    ]);
    await doing('ann', 'working');
    expect(await said()).toEqual([]);
    await doing('ann', 'at_prompt');
    await project.post('tasks/landed', {
      tasks: [{ task_id: 1, branch: 'api', commit }],
      landed_in: commit,
    });
    expect(await said()).toEqual([]);

    const { meanwhile } = await project.get('attention', { since: '８h' });
    expect(meanwhile.map(({ what, count }) => `${what} ${count}`)).toEqual([
      'turned_back 1',
      'done 1',
      'failed 1',
      'started 3',
      expect.stringMatching(/^threads/),
    ]);
    expect((await project.get('attention', { since: '2999-01-01' })).meanwhile).toEqual([]);
    expect((await project.tryGet('attention', { since: 'lunch' })).status).toBe(400);
  });

  it('lists a task for an agent that has ended, and bounds each kind', async () => {
    await project.createTask('lead', 'Docs', { to: 'bob' });
    await project.post('session/end', { agent_name: 'bob' });
    for (const name of ['ann', 'lead']) await doing(name, 'needs_person');
    expect(await project.get('attention', { limit: 1 })).toMatchObject({
      items: [{ agent_name: 'ann' }, { kind: 'stranded', task_id: 1 }],
      more: [{ kind: 'needs_person', count: 1 }],
    });
  });
});

describe('after some minutes', () => {
  const at = (minutes) => new Date(minutes * 60_000).toISOString();
  const workers = (activity, minutes, more) => ({
    agents: [{ agent_name: 'ann', status: 'active', activity }],
    activities: [{ agent_name: 'ann', since: at(0) }],
    claimed: [{ agent_name: 'ann', task_id: 1, subject: 'API' }],
    waiters: [],
    refusals: [],
    line: [],
    now: at(minutes),
    ...more,
  });
  const refusals = [{ agent_name: 'bob', holder: 'ann', held_path: 'a.ts' }];

  it.each([
    ['wakeable', 3, {}, ['sits at its prompt with task 1 "API"']],
    ['at_prompt', 2.9, {}, []],
    ['working', 60, {}, []],
    ['needs_person', 60, {}, []],
    ['at_prompt', 60, { claimed: [] }, []],
    ['at_prompt', 60, { line: [{ agent_name: 'ann' }] }, []],
    ['at_prompt', 60, { claimed: [], refusals }, ['sits at its prompt with a.ts, wanted by bob']],
  ])('an agent that is %s for %d may have stalled (%j)', (activity, minutes, more, details) => {
    expect(stalls(workers(activity, minutes, more)).map(({ detail }) => detail)).toEqual(details);
  });

  it.each([
    [{ author: 'ann' }, [{ agent_name: 'ann' }], 'an agent other than ann,'],
    [{}, [{ agent_name: 'sam', program: 'dashboard' }], 'an agent,'],
  ])('a task for everyone is stranded if nobody could take it (%j)', (more, agents, taker) => {
    const task = {
      id: 1,
      subject: 'Work',
      to: null,
      role: null,
      passed_over: [],
      updated_at: at(0),
      ...more,
    };
    const running = agents.map((agent) => ({ ...agent, status: 'active' }));
    expect(tasksWithoutTaker([task], running, at(9))).toMatchObject([
      { detail: expect.stringContaining(taker) },
    ]);
  });

  it('tasks for a role that nobody has are stranded, as one item', () => {
    const tasks = [1, 2].map((id) => ({
      id,
      subject: 'Review',
      to: null,
      role: 'reviewer',
      passed_over: [],
      updated_at: at(0),
    }));
    const reviewer = { agent_name: 'ann', status: 'idle', roles: ['reviewer'] };
    expect([
      tasksWithoutTaker(tasks, [], at(1)),
      tasksWithoutTaker(tasks, [reviewer], at(9)),
      tasksWithoutTaker(tasks, [], at(9)),
    ]).toMatchObject([
      [],
      [],
      [
        {
          detail:
            'task 1 "Review" and 1 more wait for an agent with the role reviewer, and none is running',
        },
      ],
    ]);
  });

  it('so is a task whose only taker is passed over', () => {
    const task = { id: 1, subject: 'API', role: 'dev', passed_over: ['ann'], updated_at: at(0) };
    const dev = { agent_name: 'ann', status: 'idle', roles: ['dev'] };
    expect(tasksWithoutTaker([task], [dev], at(9))).toMatchObject([
      { detail: expect.stringContaining('with the role dev other than ann') },
    ]);
  });
});
