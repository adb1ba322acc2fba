import { eventually } from '../support/processes.js';
import { button, compose, describeDashboard, dialogOf, expectTexts, fillIn } from './dashboard.js';
import { link, noticeOf, panel, rowsOf, sayWho } from './dashboard.js';

const [commit, lines] = ['a'.repeat(40), [[3, 3]]];

/** Holds the next call of a route until it is told what to do with it. */
async function holding(page, route) {
  let held;
  await page.route(`**/api/${route}`, (each) => (held = each), { times: 1 });
  return () => eventually(() => held);
}

describeDashboard('the person who comes back', (suite) => {
  const attention = (page) => rowsOf(page, 'Needs attention');

  test('sees a dialog first, with its place, until it is answered', async () => {
    const project = await suite.service.newProject('bob');
    await project.post('session/start', {
      agent_name: 'ann',
      host: 'laptop',
      checkout: '/work/shop',
    });
    await project.createTask('bob', 'Add search');
    await project.claim('ann');
    await project.send('ann', 'bob', { subject: 'Fire', importance: 'urgent' });
    const page = await suite.open(project);
    await project.post('session/activity', { agent_name: 'ann', activity: 'needs_person' });
    await expectTexts(attention(page), [
      /^needs you ann waits on a permission dialog.*laptop:\/work\/shop/,
      'Fire',
    ]);
    await expectTexts(rowsOf(page, 'Agents'), ['Task 1: Add search', 'No task given']);
    await project.post('session/activity', { agent_name: 'ann', activity: 'working' });
    await expectTexts(attention(page), ['Fire']);
  });

  test('sees a question in a checklist until its own asker is answered', async () => {
    const project = await suite.service.newProject('ann', 'bob', 'cy');
    await project.send('ann', 'bob', {
      subject: 'Ports',
      thread_id: 'T',
      body_md: '- [ ] Which one?',
    });
    await project.send('bob', 'cy', { thread_id: 'T' });
    const page = await suite.open(project);
    await expectTexts(attention(page), ['Ports']);
    await project.send('bob', 'ann', { thread_id: 'T' });
    await expectTexts(panel(page, 'Needs attention'), ['Nothing needs you']);
  });

  test('sees an agent blocked after the file has passed to another holder', async () => {
    const project = await suite.service.newProject('ann', 'bob', 'cy');
    await project.reserve('ann', 'src/');
    await project.tryReserve('cy', 'src/a.ts');
    await project.release('ann');
    await project.reserve('bob', 'src/*.ts');
    await expectTexts(attention(await suite.open(project)), [
      'cy could not reserve src/a.ts, held by bob',
    ]);
  });

  test('sees each conflict of detached worktrees by itself, with their folders', async () => {
    const project = await suite.service.newProject('ann');
    const report = (checkout, path, version) =>
      project.post('changes/report', {
        host: 'laptop',
        checkout,
        branch: '',
        target: 'main',
        base: commit,
        files: [{ path, kind: 'edited' }],
        ...(version && {
          compared: [version],
          collisions: [{ kind: 'conflict', path, lines, other: { version, path, lines } }],
        }),
      });
    await report('/b', 'one.ts', (await report('/a', 'one.ts')).version);
    await report('/d', 'two.ts', (await report('/c', 'two.ts')).version);
    const page = await suite.open(project);
    await expectTexts(attention(page), [
      '/a will conflict with /b in one.ts line 3',
      '/c will conflict with /d in two.ts',
    ]);
    await link(page, 'Changes').click();
    await expectTexts(rowsOf(page, 'Conflicts ahead'), [
      '/a and /b will not merge one.ts line 3',
      '/c and /d',
    ]);
  });

  test("reads in a task's details its own results and reasons, and where one is cut", async () => {
    const project = await suite.service.newProject('lead', 'ann', 'bob');
    for (const subject of ['First', 'Second'])
      await project.createTask('lead', subject, { thread_id: 'both' });
    for (const [state, body_md] of [
      ['open', 'No time'],
      ['failed', 'No key'],
    ]) {
      await project.claim('ann', { task_id: 1 });
      await project.finish('ann', 1, { state, body_md });
    }
    await project.finish('lead', 1, { state: 'open' });
    await Promise.all([project.claim('ann', { task_id: 1 }), project.claim('bob', { task_id: 2 })]);
    await Promise.all([
      project.finish('ann', 1, { body_md: 'Mine' }),
      project.finish('bob', 2, { body_md: `${'word '.repeat(40_000)}` }),
    ]);
    const page = await suite.open(project, { view: 'tasks', task: 1 });
    await expectTexts(page.locator('.attempts > li'), [
      /gave it back .*No time$/,
      /failed at it .*No key$/,
      'lead reopened it',
      /ann finished it .*Mine$/,
    ]);
    const other = await suite.open(project, { view: 'tasks', task: 2 });
    await link(other, 'This is cut short. Read all of it').click();
    await expectTexts(other.locator('h1'), ['Task']);
  });

  test('follows a plan from review to landed, filters it and edits it', async () => {
    const project = await suite.service.newProject('lead', 'ann', 'bob');
    const tasks = [
      { key: 'page', subject: 'Page', after: 'api', body_md: 'Keep me' },
      { key: 'api', subject: 'API' },
      { subject: 'Review', reviews: 'api' },
      { subject: 'Other' },
    ];
    await project.post('tasks/plan', { agent_name: 'lead', tasks });
    await project.finish('ann', (await project.claim('ann')).id, { branch: 'api', commit });
    const page = await suite.open(project, { view: 'tasks' });
    const rows = rowsOf(page, 'All tasks');
    await expectTexts(rows, [
      'in review API',
      'ready Review',
      /waiting Page .*waits for task 3 \(open\)/,
      'ready Other',
    ]);
    expect(
      await rows.evaluateAll((all) => all.map((row) => row.querySelectorAll('.rail').length)),
    ).toEqual([1, 1, 1, 0]);

    await project.finish('bob', (await project.claim('bob', { task_id: 3 })).id, {
      verdict: 'approve',
    });
    await project.post('landings/join', {
      agent_name: 'ann',
      target: 'main',
      branch: 'api',
      commit,
      task_ids: [2],
      host: 'laptop',
      clone: 'one',
    });
    await project.post('landings/end', {
      agent_name: 'ann',
      landing_id: 1,
      state: 'landed',
      candidate: commit,
    });
    await project.post('tasks/landed', {
      tasks: [{ task_id: 2, branch: 'api', commit }],
      landed_in: commit,
    });
    await expectTexts(rowsOf(page, 'Landing'), [/^landed api → main .*ann · task 2/]);
    await expectTexts(rows, ['landed API', 'approved Review', 'ready Page', 'Other']);

    await page.getByLabel('Filter tasks').fill('PAGE');
    await button(page, 'Edit task 1').click();
    await fillIn(dialogOf(page), { Role: 'designer', 'Your name': 'sam' });
    await project.post('tasks/update', { agent_name: 'lead', task_id: 1, importance: 'high' });
    await eventually(
      async () => (await dialogOf(page).getByLabel('Importance').inputValue()) === 'high',
    );
    await button(page, 'Save').click();
    await expectTexts(rows, ['waits for an agent with the role designer']);
    expect((await project.get('tasks/1')).task).toMatchObject({
      role: 'designer',
      body_md: 'Keep me',
      after: [2],
    });
    await link(rows, '2').click();
    await expectTexts(rowsOf(page, 'Task 2 and its plan'), ['API', 'Review', 'Page']);
  });

  test('sends once what was typed before a slow send, and keeps what was typed after', async () => {
    const project = await suite.service.newProject('ann');
    const page = await compose(suite, project, { To: 'ann', Subject: 'Plan', Message: 'First.' });
    async function typeOn(within, route, send) {
      const held = await holding(page, route);
      const body = within.getByLabel('Message', { exact: true });
      await body.fill('First.');
      await button(within, send).click();
      const call = await held();
      await body.pressSequentially(' Second.');
      await call.continue();
      await eventually(async () => (await body.inputValue()) === 'Second.');
    }
    await typeOn(dialogOf(page), 'mail/send', 'Send');
    await button(page, 'Close').click();
    await link(page, 'Plan').first().click();
    await typeOn(panel(page, 'Reply'), 'mail/reply', 'Send reply');
    expect((await project.inbox('ann')).messages.map(({ body_md }) => body_md)).toEqual([
      'First.',
      'First.',
    ]);
  });

  test('keeps a draft whole that was rewritten during a slow send', async () => {
    const project = await suite.service.newProject('ann');
    const page = await compose(suite, project, { To: 'ann', Subject: 'Plan', Message: 'ok' });
    const [held, body] = [
      await holding(page, 'mail/send'),
      dialogOf(page).getByLabel('Message', { exact: true }),
    ];
    await button(page, 'Send').click();
    const call = await held();
    await body.fill('look here');
    await call.continue();
    await link(page, 'Plan').first().waitFor({ state: 'attached' });
    await eventually(() => button(page, 'Send').isEnabled());
    expect(await body.inputValue()).toBe('look here');
  });

  test('loses the red bar of a failure when the retry has worked', async () => {
    const project = await suite.service.newProject('ann');
    const page = await compose(suite, project, { To: 'ann', Subject: 'Plan' });
    const held = await holding(page, 'mail/send');
    await button(page, 'Send').click();
    await button(page, 'Close').click();
    await (await held()).abort();
    await expectTexts(page.getByRole('alert'), ['New message failed']);
    await button(page, 'New message').click();
    await button(page, 'Send').click();
    await expectTexts(noticeOf(page), [/^Sent to ann\.$/]);
  });

  test('cannot retire a name that an agent has begun to work under, and retires a typo in silence', async () => {
    const project = await suite.service.newProject('ann');
    for (const agent_name of ['worker', 'opertor'])
      await project.post('session/start', { agent_name, program: 'dashboard' });
    await project.send('ann', 'opertor', { ack_required: true });
    const page = await suite.open(project, { agent: 'worker' });
    await sayWho(page, 'operator');
    await button(page, 'Retire…').click();
    await project.post('session/start', { agent_name: 'worker', program: 'codex' });
    await button(page, 'Retire').click();
    await expectTexts(page.getByRole('alert'), ['worker is active']);
    await page.keyboard.press('Escape');
    await link(page, 'Overview').click();
    await link(panel(page, 'Agents'), 'opertor').click();
    await button(page, 'Retire…').click();
    await button(page, 'Retire').click();
    await expectTexts(page.locator('.heading'), ['opertor retired']);
    expect([
      (await project.get('agents/worker')).agent.status,
      (await project.get('mail/messages')).messages.length,
    ]).toEqual(['active', 1]);
  });

  test("finds the timeline's filter in its address", async () => {
    const project = await suite.service.newProject('ann');
    await project.reserve('ann', ['a.ts', 'b.ts']);
    const page = await suite.open(project, { view: 'timeline' });
    await page.getByLabel('Filter by agent or path').fill('b.ts');
    await page.waitForURL(/filter=b.ts/);
    const other = await suite.open(project, Object.fromEntries(new URL(page.url()).searchParams));
    await expectTexts(rowsOf(other, 'Held now'), ['b.ts']);
  });

  test('has no button cut or wrapped at 320 px', async () => {
    const project = await suite.service.newProject('lead');
    await project.createTask('lead', 'Work', {
      paths: `${'deep/'.repeat(12)}a.ts`,
      role: 'reviewer',
    });
    const page = await suite.open(
      project,
      { view: 'tasks' },
      { viewport: { width: 320, height: 800 } },
    );
    await button(page, 'Cancel task 1').waitFor();
    const isBad = (each) =>
      each.scrollWidth > each.clientWidth ||
      each.clientHeight > 1.9 * parseFloat(getComputedStyle(each).lineHeight);
    const faulty = await Promise.all(
      (await page.getByRole('button').all()).map(async (each) =>
        (await each.evaluate(isBad)) ? each.innerText() : [],
      ),
    );
    expect([faulty.flat(), await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
      [],
      320,
    ]);
  });
});
