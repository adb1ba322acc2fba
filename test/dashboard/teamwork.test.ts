import { reportAll } from '../../scripts/demo/reports.js';
import { eventually } from '../support/processes.js';
import { button, cardOf, describeDashboard, dialogOf, expectTexts, fillIn } from './dashboard.js';
import { link, noticeOf, panel, rowsOf, sayWho, setHidden } from './dashboard.js';

describeDashboard('changes, tasks, pins and the person', (suite) => {
  test('the picture has who changes what, with the conflicts first', async () => {
    const project = await suite.service.newProject('ann', 'bob', 'cy');
    const work = (agent_name, paths, collisions) => ({
      agent_name,
      paths,
      collisions,
      host: 'laptop',
      checkout: `/work/${agent_name}`,
      branch: `${agent_name}-work`,
    });
    await reportAll(project, [
      work('ann', ['a.ts', 'src/z.ts'], { 'a.ts': null }),
      work('bob', ['src/z.ts']),
      work('cy', ['b.md', 'src/z.ts'], { 'src/z.ts': 'bob' }),
    ]);
    const page = await suite.open(project);
    await expectTexts(page.getByRole('group', { name: 'Conflicts ahead' }).locator('li'), [
      'ann will conflict with main in a.ts lines 12-14',
      'bob will conflict with cy in src/z.ts lines 12-14',
    ]);
    await link(page, 'Changes').click();
    await expectTexts(rowsOf(page, 'Conflicts ahead'), [
      'ann and main will not merge a.ts lines 12-14 · on ann-work and its target',
      'bob and cy will not merge src/z.ts lines 12-14 · on bob-work and cy-work',
    ]);
    await expectTexts(page.locator('thead th'), ['bob bob-work', 'cy cy-work', 'ann ann-work']);
    const cells = await page
      .locator('tbody tr')
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.cells].map((cell) => cell.querySelector('.sign')?.title ?? cell.innerText),
        ),
      );
    expect(cells).toEqual([
      [
        'src/z.ts',
        'will conflict: cy on cy-work, lines 12–14',
        'will conflict: bob on bob-work, lines 12–14',
        'changed',
      ],
      ['a.ts', '', '', 'changed on its target since: main, lines 12–14'],
      ['b.md', '', 'changed', ''],
    ]);
    for (const [typed, paths] of [
      ['**/*.ts', ['src/z.ts', 'a.ts']],
      ['bob', ['src/z.ts']],
      ['b.m', ['b.md']],
    ]) {
      await page.getByLabel('Filter by agent, branch or path').fill(typed);
      await expectTexts(page.locator('tbody th'), paths);
    }
  });

  test("a task is created by keyboard, and another's is cancelled and reopened", async () => {
    const project = await suite.service.newProject('lead');
    await project.post('session/start', { agent_name: 'worker', roles: 'reviewer' });
    await project.createTask('lead', 'Style', { paths: 'a.css' });
    const page = await suite.open(project, { view: 'tasks' });
    const rows = rowsOf(page, 'All tasks');
    await expectTexts(rows, ['Style']);
    await button(page, 'New task').press('Enter');
    await dialogOf(page).waitFor();
    const typed = [
      '审阅',
      'Look **hard**',
      'src/*.{a,b}\ndocs/a, b.md',
      '#1',
      ...['', '', 'tester'],
      'high',
      ' ',
      'sam',
    ];
    for (const text of typed) {
      await page.keyboard.type(text);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Control+Enter');
    await expectTexts(noticeOf(page), ['Created task 2.']);
    expect((await project.get('tasks')).tasks[1]).toMatchObject({
      subject: '审阅',
      created_by: 'sam',
      role: 'tester',
      importance: 'high',
      after: [1],
      exclusive: false,
      paths: ['src/*.{a,b}', 'docs/a, b.md'],
    });
    await page.getByText('Details').press('Enter');
    await expectTexts(page.locator('.markdown strong'), ['hard']);

    await button(page, 'Cancel task 1').click();
    await project.claim('worker');
    await button(page, 'Cancel the task').click();
    await expectTexts(page.getByRole('alert'), ['has changed meanwhile, and is claimed by worker']);
    await page.keyboard.press('Escape');
    await expectTexts(rows, [
      /claimed Style .*worker .*a.css/,
      'waits for task 1 (claimed by worker)',
    ]);
    await button(page, 'Cancel task 1').click();
    await fillIn(dialogOf(page), { Reason: 'Not needed' });
    await button(page, 'Cancel the task').click();
    await expectTexts(rows, ['cancelled Style', 'stranded high 审阅']);
    await rows.first().getByText('Details').click();
    await expectTexts(rows.first(), [/sam cancelled it .*Not needed/]);
    expect(await project.reservations()).toEqual([]);
    await button(page, 'Reopen task 1').click();
    await button(page, 'Reopen the task').click();
    await expectTexts(rows, ['ready Style', 'waiting high 审阅']);
  });

  test('a message is pinned, shown and unpinned', async () => {
    const project = await suite.service.newProject('ann');
    const page = await suite.open(project);
    await button(page, 'New message').click();
    await fillIn(dialogOf(page), { To: 'ann', Subject: 'Use pnpm', 'Your name': 'sam' });
    await page.getByLabel('Pin for every agent').check();
    await button(page, 'Send').click();
    await expectTexts(rowsOf(page, 'Pinned'), ['Use pnpm']);
    await project.post('mail/unpin', { agent_name: 'ann', message_id: 1 });
    await expectTexts(rowsOf(page, 'Pinned'), []);
    await project.send('ann', 'sam', { subject: 'Use npm', pin: true });
    await button(page, 'Unpin message 2').click();
    await button(page, 'Unpin').click();
    await expectTexts(rowsOf(page, 'Pinned'), []);
    expect((await project.get('mail/messages', { pinned: true })).messages).toEqual([]);
  });

  test('an agent that can be woken is said to be at its prompt', async () => {
    const project = await suite.service.newProject('ann');
    await project.post('session/activity', { agent_name: 'ann', activity: 'wakeable' });
    await expectTexts(rowsOf(await suite.open(project), 'Agents'), ['at prompt, wakes for mail']);
  });

  test("a name that never started, and a person's mistyped one, are retired", async () => {
    const project = await suite.service.newProject('ann');
    await project.post('session/start', { agent_name: 'opertor', program: 'dashboard' });
    await project.send('ann', ['bakend', 'opertor'], { ack_required: true });
    const page = await suite.open(project);
    await sayWho(page, 'operator');
    for (const name of ['bakend', 'opertor']) {
      await link(panel(page, 'Agents'), name).click();
      await button(page, 'Retire…').click();
      await button(page, 'Retire').click();
      await expectTexts(page.locator('.heading'), [`${name} retired`]);
      await page.goBack();
    }
    await expectTexts(rowsOf(page, 'Agents'), ['ann', 'operator']);
    await link(panel(page, 'Agents'), 'ann').click();
    await button(page, 'Write to this agent').waitFor();
    expect(await button(page, 'Retire…').count()).toBe(0);
  });

  test('a redacted message leaves every open page, however long it was', async () => {
    const project = await suite.service.newProject('ann');
    const body_md = `sk-live-1234 ${'word '.repeat(4000)} sk-live-5678`;
    const { id } = await project.send('ann', 'ann', { subject: 'Keys', body_md });
    const place = { thread: id, message: id };
    const [page, other] = [await suite.open(project, place), await suite.open(project, place)];
    await expectTexts(cardOf(other, id), ['sk-live-5678']);
    await project.post('admin/redact', { text: 'sk-live-5678', reason: 'A key' });
    await expectTexts(other.locator('.markdown'), [/word \[redacted\]$/]);

    await button(page, `Redact message ${id}`).click();
    await fillIn(dialogOf(page), { Reason: 'Another key' });
    await button(page, 'Redact').click();
    for (const each of [page, other])
      await expectTexts(each.locator('.markdown'), [/^\[redacted\]$/]);
  });

  test('a text can be redacted, and a redacted message says what went with it', async () => {
    const project = await suite.service.newProject('ann');
    const { id } = await project.send('ann', 'ann', {
      body_md: 'Use sk-live-1234\nand pass-phrase',
    });
    await project.post('mail/reply', { sender_name: 'ann', message_id: id, body_md: 'Seen' });
    await project.createTask('ann', 'Rotate sk-task-5678');
    const page = await suite.open(project, { view: 'threads' });
    async function redact(opener, text) {
      await button(page, opener).click();
      await fillIn(dialogOf(page), { Reason: 'A key', 'Text to redact': text });
      await button(page, 'Redact').click();
    }
    await redact('Redact a text', ' sk-task-5678\n');
    await expectTexts(page.locator('.notice'), ['Redacted the text in 1 event.']);
    expect((await project.get('tasks')).tasks[0].subject).toBe('Rotate [redacted]');

    await link(page, 'Hello').click();
    await redact(`Redact message ${id}`, 'sk-live-1234');
    await expectTexts(cardOf(page, id), ['Use [redacted] and pass-phrase']);
    await redact(`Redact message ${id}`, '');
    await expectTexts(page.locator('.notice'), ['also taken out of message 2.']);
    expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('sk-');
  });

  test('mail for the person comes first, and reaches the title and a notification of a hidden tab', async () => {
    const project = await suite.service.newProject('ann', 'bob');
    await project.send('ann', 'bob', { subject: 'Fire', importance: 'urgent' });
    await project.send('ann', 'human', { subject: 'Shall I?' });
    const page = await suite.open(project);
    await page.addInitScript(`window.shown = [];
      window.Notification = class {
        static permission = 'default';
        static requestPermission = async () => 'granted';
        constructor(title, { body }) { shown.push(title + ': ' + body); }
      }`);
    await page.reload();
    await sayWho(page, 'human');
    await expectTexts(page.locator('.stack > .panel').first(), [/^Mail for you 1 .*Shall I\?/]);
    await expectTexts(rowsOf(page, 'Needs attention'), ['Fire']);
    const looked = page.waitForResponse('**/api/mail/inbox*');
    await button(page, 'Notify me').click();
    await looked;

    await setHidden(page, true);
    await project.send('bob', 'ann', { subject: 'Not for you' });
    await project.send('bob', 'ann', { subject: 'Done', cc: 'human' });
    await eventually(async () => (await page.title()).startsWith('(2) Overview'));
    expect(await page.evaluate('shown')).toEqual(['Mail from bob: Done']);
    await setHidden(page, false);
    await button(page, 'Acknowledge').click();
    await button(page, 'Mark read').click();
    await eventually(async () => (await page.title()).startsWith('Overview'));
  });
});
