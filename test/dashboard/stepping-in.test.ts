import {
  button,
  compose,
  connectionOf,
  describeDashboard,
  dialogOf,
  expectTexts,
  fillIn,
  noticeOf,
  rowsOf,
} from './dashboard.js';

describeDashboard('stepping in', (suite) => {
  test('a person writes to one agent by keyboard, then to all, under their own name', async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    const page = await suite.open(project);
    await expectTexts(rowsOf(page, 'Agents'), ['backend', 'frontend']);
    await page.keyboard.press('c');
    await dialogOf(page).waitFor();
    for (const text of ['backend', '', '请暂停', 'Stop **now**', 'urgent', ' ', '', 'operator']) {
      await page.keyboard.type(text);
      await page.keyboard.press('Tab');
    }
    expect((await project.get('agents')).agents).toHaveLength(2);
    await page.keyboard.press('Control+Enter');
    await expectTexts(noticeOf(page), ['Sent to backend.']);
    expect((await project.inbox('backend')).messages).toMatchObject([
      {
        sender_name: 'operator',
        subject: '请暂停',
        body_md: 'Stop **now**',
        importance: 'urgent',
        ack_required: true,
      },
    ]);

    await button(page, 'New message').click();
    await page.getByLabel('All agents').check();
    await fillIn(dialogOf(page), { Subject: 'Freeze' });
    await page.keyboard.press('Enter');
    await fillIn(dialogOf(page), { Message: 'Until noon' });
    await button(page, 'Send').click();
    await expectTexts(rowsOf(page, 'Latest threads'), ['Freeze', '请暂停']);
    const [toAll] = (await project.inbox('frontend')).messages;
    expect([toAll.sender_name, toAll.body_md, toAll.to.sort()]).toEqual([
      'operator',
      'Until noon',
      ['backend', 'frontend'],
    ]);
  });

  test('a refused message says why, and its draft outlives Escape and a reload', async () => {
    const project = await suite.service.newProject('backend');
    const page = await compose(suite, project, {
      To: 'bakend',
      Subject: 'Hi',
      Message: 'Careful words',
    });
    await button(page, 'Send').click();
    await expectTexts(dialogOf(page).getByRole('alert'), [/bakend.*Did you mean "backend"/]);
    await page.keyboard.press('Escape');
    await expectTexts(page.locator(':focus'), [/^New message$/]);
    await page.reload();
    await button(page, 'New message').click();
    await fillIn(dialogOf(page), { To: 'backend' });
    await button(page, 'Send').click();
    await expectTexts(noticeOf(page), ['Sent to backend.']);
    expect((await project.inbox('backend')).messages).toMatchObject([{ body_md: 'Careful words' }]);
  });

  test('sending again after a lost answer delivers once', async () => {
    const project = await suite.service.newProject('backend');
    const page = await compose(suite, project, { To: 'backend', Subject: 'Once' });
    const loseAnswer = (route) => route.fetch().then(() => route.abort());
    await page.route('**/api/mail/send', loseAnswer, { times: 1 });
    await button(page, 'Send').click();
    await expectTexts(dialogOf(page).getByRole('alert'), ['did not answer']);
    expect((await project.inbox('backend')).messages).toHaveLength(1);
    await button(page, 'Send').click();
    await expectTexts(noticeOf(page), ['Sent to backend.']);
    expect((await project.inbox('backend')).messages).toHaveLength(1);
  });

  test("an agent's name is used only once the person claims it", async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    const page = await compose(suite, project, {
      To: 'frontend',
      Subject: 'Hi',
      'Your name': 'BACKEND',
    });
    const before = await project.events();
    await button(page, 'Send').click();
    await expectTexts(dialogOf(page).getByRole('alert'), ['backend is the name of an agent']);
    expect(await project.events()).toEqual(before);
    await page.getByLabel('That name is mine').check();
    await button(page, 'Send').click();
    await expectTexts(noticeOf(page), ['Sent to frontend.']);
    expect((await project.events()).slice(before.length)).toMatchObject([
      { type: 'message.sent', agent_name: 'backend' },
    ]);
  });

  test('a reply keeps its text, focus and recipient while new mail arrives', async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    const { id, thread_id } = await project.send('backend', ['frontend']);
    const page = await suite.open(project, { thread: thread_id });
    await expectTexts(connectionOf(page), ['Live']);
    await fillIn(page.getByRole('form', { name: 'Reply' }), {
      'Your name': 'operator',
      Message: 'Go ',
    });
    await project.post('mail/reply', {
      sender_name: 'frontend',
      message_id: id,
      body_md: 'Me too',
    });
    await expectTexts(page.getByRole('article'), ['backend', 'Me too']);
    await page.keyboard.type('ahead');
    await button(page, 'Send reply').click();
    await expectTexts(page.getByRole('article'), [
      'backend',
      'Me too',
      /operator to backend.*Go ahead/,
    ]);
    const [reply] = (await project.inbox('backend')).messages;
    expect(reply).toMatchObject({ reply_to: id, thread_id, body_md: 'Go ahead' });
    expect(await page.getByLabel('Message', { exact: true }).inputValue()).toBe('');

    const question = { message_id: reply.id, body_md: 'Sure?', ack_required: true };
    await project.post('mail/reply', { sender_name: 'backend', ...question });
    await button(page, 'Acknowledge').click();
    await expectTexts(page.getByRole('article').last(), ['operator: acknowledged']);
  });

  test('force-release needs a reason, tells the holder and serves the waiter', async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    await project.reserve('backend', ['schema.sql', 'other.ts']);
    const waiting = project.reserve('frontend', ['schema.sql'], { wait: 60 });
    const page = await suite.open(project);
    await expectTexts(rowsOf(page, 'Reservations'), ['schema.sql frontend waiting', 'other.ts']);
    await button(page, 'Release schema.sql').click();
    await fillIn(dialogOf(page), { 'Your name': 'operator' });
    await button(page, 'Release 1 reservation').click();
    expect(await page.locator(':focus').evaluate((field) => field.validity.valueMissing)).toBe(
      true,
    );

    await fillIn(dialogOf(page), { Reason: 'It crashed' });
    await button(page, 'Release 1 reservation').click();
    await waiting;
    await expectTexts(rowsOf(page, 'Reservations'), [
      /schema.sql .*frontend/,
      /other.ts .*backend/,
    ]);
    const [notice] = (await project.inbox('backend')).messages;
    expect(notice.subject + notice.body_md).toMatch(/operator.*It crashed/s);
  });
});
