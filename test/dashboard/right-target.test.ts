import { eventually } from '../support/processes.js';
import { button, cardOf, describeDashboard, dialogOf, expectTexts, fillIn } from './dashboard.js';
import { compose, link, noticeOf, panel, rowsOf, sayWho } from './dashboard.js';

const replyOf = (page) => page.getByRole('form', { name: 'Reply' });
const loseAnswer = (route) => route.fetch().then(() => route.abort());

describeDashboard('what the page acts on', (suite) => {
  test('a release spares whoever was handed the file meanwhile', async () => {
    const project = await suite.service.newProject('backend', 'tests');
    await project.reserve('backend', 'a.ts');
    const page = await suite.open(project);
    await button(page, 'Release a.ts').click();
    await fillIn(dialogOf(page), { Reason: 'Stuck', 'Your name': 'operator' });
    await project.post('files/handoff', { agent_name: 'backend', to: 'tests', subject: 'Yours' });
    await button(page, 'Release 1 reservation').click();
    await expectTexts(dialogOf(page).getByRole('alert'), ['tests holds "a.ts", not backend']);
    expect(await project.reservations()).toEqual(['tests a.ts']);
  });

  test('a reply goes to the message that was opened, though another has written since', async () => {
    const project = await suite.service.newProject('ann', 'bob', 'cy');
    const { id } = await project.send('ann', 'bob', { subject: 'Deploy?', ack_required: true });
    await project.post('mail/reply', { sender_name: 'cy', message_id: id, body_md: 'Me too' });
    // A look at the thread's reply form leaves no draft that could draw the reply away.
    const page = await suite.open(project, { thread: id });
    await replyOf(page).getByLabel('Message').focus();
    await link(page, 'Overview').click();
    await link(panel(page, 'Needs attention'), 'Deploy?').click();
    await fillIn(replyOf(page), { Message: 'Go', 'Your name': 'operator' });
    await button(page, 'Send reply').click();
    await expectTexts(noticeOf(page), ['Sent to ann.']);
    expect((await project.inbox('ann')).messages[0]).toMatchObject({ reply_to: id, body_md: 'Go' });
  });

  test('a follow-up goes where the reply went, though another has written since', async () => {
    const project = await suite.service.newProject('ann', 'bob', 'cy');
    const { id } = await project.send('ann', 'bob');
    const page = await suite.open(project, { thread: id });
    await fillIn(replyOf(page), { 'Your name': 'operator', Message: 'First' });
    await page.keyboard.press('Control+Enter');
    await expectTexts(noticeOf(page), ['Sent to ann.']);
    await project.post('mail/reply', { sender_name: 'cy', message_id: id, body_md: 'Me too' });
    await cardOf(page, 3).waitFor();
    await page.keyboard.type('Second');
    await page.keyboard.press('Control+Enter');
    await expectTexts(cardOf(page, 4), [/operator to ann .*Second/]);
  });

  test('an agent that is listed but has not started can be written to, in a draft of its own', async () => {
    const project = await suite.service.newProject('ann');
    await project.send('ann', 'tests');
    const page = await compose(suite, project, { To: 'ann', Subject: 'For ann' });
    await page.keyboard.press('Escape');
    await link(panel(page, 'Agents'), 'tests').click();
    await button(page, 'Write to this agent').click();
    expect(await page.getByLabel('Subject').inputValue()).toBe('');
    await fillIn(dialogOf(page), { Subject: 'For tests' });
    await button(page, 'Send').click();
    await expectTexts(noticeOf(page), [/Sent to tests\. .*has not started/]);
  });

  test('a draft for another message says so, and a mistyped recipient is refused', async () => {
    const project = await suite.service.newProject('ann', 'bob');
    const { id } = await project.send('ann', 'bob');
    await project.post('mail/reply', { sender_name: 'bob', message_id: id, body_md: 'Yes' });
    const page = await suite.open(project, { thread: id });
    await fillIn(replyOf(page), { Message: 'Half done', 'Your name': 'operator' });
    await link(cardOf(page, id), `#${id}`).click();
    await expectTexts(page.locator('.caution'), ['answers #2, not #1']);
    await fillIn(replyOf(page), { To: 'anne' });
    const before = await project.events();
    await button(page, 'Send reply').click();
    await expectTexts(page.getByRole('alert'), [/anne.*Did you mean "ann"/]);
    expect(await project.events()).toEqual(before);
  });

  test('the person says who they are, acknowledges, and changes their name', async () => {
    const project = await suite.service.newProject('ann');
    const { id } = await project.send('ann', 'human', { ack_required: true });
    const before = await project.events();
    const page = await suite.open(project, { thread: id });
    await button(page, 'I am human').click();
    await button(page, 'Save').click();
    await expectTexts(page.locator('.who'), ['You: human']);
    expect(await project.events()).toEqual(before);
    await button(page, 'Acknowledge').click();
    await expectTexts(cardOf(page, id), ['human: acknowledged']);

    await sayWho(page, '小王');
    await project.send('ann', '小王', { subject: 'For you' });
    await link(page, 'Overview').click();
    await expectTexts(rowsOf(page, 'Mail for you'), ['For you']);
  });

  test("a name from another project works here, unless it is an agent's", async () => {
    const [first, second, third] = [
      await suite.service.newProject('ann'),
      await suite.service.newProject('ann'),
      await suite.service.newProject('ann', 'sam'),
    ];
    for (const project of [second, third]) await project.send('ann', 'sam', { ack_required: true });
    const page = await suite.open(first);
    await sayWho(page, 'sam');
    const visit = ({ path }) => page.goto(`${suite.service.url}/?project=${path}&thread=1`);
    await visit(second);
    await button(page, 'Acknowledge').click();
    await expectTexts(cardOf(page, 1), ['sam: acknowledged']);

    await visit(third);
    await button(page, 'Say who you are').click();
    expect(await button(page, 'Acknowledge').count()).toBe(0);
    await fillIn(dialogOf(page), { 'Your name': 'sam' });
    await button(page, 'Save').click();
    await page.getByLabel('That name is mine').check();
    await button(page, 'Save').click();
    await button(page, 'Acknowledge').click();
    await expectTexts(cardOf(page, 1), ['sam: acknowledged']);
  });

  test('a refused send leaves no mistyped name in the project or the browser', async () => {
    const project = await suite.service.newProject('backend');
    const before = await project.events();
    const page = await compose(suite, project, {
      To: 'bakend',
      Subject: 'Hi',
      'Your name': 'opertor',
    });
    await button(page, 'Send').click();
    await expectTexts(dialogOf(page).getByRole('alert'), ['bakend']);
    expect(await project.events()).toEqual(before);
    await expectTexts(page.locator('.who'), ['Say who you are']);
  });

  test('a send that fails after Escape says so, and keeps its draft', async () => {
    const page = await compose(suite, await suite.service.newProject('backend'), {
      To: 'bakend',
      Subject: 'Slow',
    });
    let held;
    await page.route('**/api/mail/send', (route) => (held = route));
    await button(page, 'Send').click();
    await eventually(() => held);
    await page.keyboard.press('Escape');
    await dialogOf(page).waitFor({ state: 'detached' });
    await held.continue();
    await expectTexts(page.getByRole('alert'), [/New message failed.*bakend/]);
    await button(page, 'Dismiss').click();
    await button(page, 'New message').click();
    expect(await page.getByLabel('Subject').inputValue()).toBe('Slow');
  });

  test.each([
    ['went through', loseAnswer, { Subject: 'Edited' }, 'did go through'],
    ['went under another name', loseAnswer, { 'Your name': 'sam' }, 'may have gone'],
    ['never arrived', (route) => route.abort(), { Subject: 'Edited' }, undefined],
  ])('an edit after a send that %s delivers once', async (_, fault, edit, warning) => {
    const project = await suite.service.newProject('backend');
    const page = await compose(suite, project, { To: 'backend', Subject: 'First' });
    await page.route('**/api/mail/send', fault, { times: 1 });
    await button(page, 'Send').click();
    await expectTexts(page.getByRole('alert'), ['This may have gone through']);
    await fillIn(dialogOf(page), edit);
    await button(page, 'Send').click();
    await expectTexts(
      page.getByRole('alert'),
      warning ? [new RegExp(`earlier try.*${warning}`)] : [],
    );
    if (warning) expect(await project.subjects('backend')).toEqual(['First']);
    if (warning) await button(page, 'Send').click();
    await expectTexts(noticeOf(page), ['Sent to backend.']);
    expect(await project.subjects('backend')).toHaveLength(warning ? 2 : 1);
  });
});
