import { Past } from '../../scripts/demo/past.js';
import { range, run } from '../support/processes.js';
import {
  button,
  connectionOf,
  describeDashboard,
  expectTexts,
  panel,
  rowsOf,
  setHidden,
} from './dashboard.js';

describeDashboard('watching a project', (suite) => {
  test('with no project it shows how to start one, and opens the first that appears', async () => {
    const page = await suite.open(suite.service);
    await expectTexts(panel(page, 'Start a project').locator('pre'), [
      `curl '${suite.service.url}/api/session/start'`,
      /^npm install --global .*agent-mail init$/,
    ]);
    await run('bash', ['-c', await page.locator('pre').first().innerText()]);
    await expectTexts(rowsOf(page, 'Agents'), ['backend']);
    expect(new URL(page.url()).search).toBe('?project=/path/to/repo');
  });

  test('an unknown project is named, and opens once it is started', async () => {
    const project = suite.service.in('/projects/not yet & soon');
    const page = await suite.open(project);
    await expectTexts(page.getByRole('alert'), ['/projects/not yet & soon']);
    await project.post('session/start', { agent_name: 'backend' });
    await expectTexts(rowsOf(page, 'Agents'), ['backend']);
  });

  test('the first screen follows agents, reservations, waiters and mail live', async () => {
    const project = await suite.service.newProject('backend');
    const page = await suite.open(project);
    await expectTexts(connectionOf(page), ['Live']);
    await expectTexts(panel(page, 'Reservations'), ['No file is held']);

    await project.post('session/start', {
      agent_name: '前端',
      task_description: '登录页',
      host: 'laptop',
      checkout: '/work/shop',
      branch: 'login',
    });
    await project.reserve('backend', ['src/auth/'], { reason: 'New login', ttl_seconds: 1790 });
    const waiting = project.reserve('前端', ['src/auth/form.ts'], { wait: 60 });
    // The holder is told of the wait a moment later.
    await project.get('mail/inbox', { agent_name: 'backend', wait: 30, peek: true });
    const urgent = { subject: 'Keys leaked', importance: 'urgent' };
    const alarm = await project.send('backend', ['前端'], urgent);
    const ask = await project.send('前端', ['backend'], { subject: 'Agreed?', ack_required: true });

    await expectTexts(rowsOf(page, 'Agents'), [
      /backend active owes 1 ack 2 unread/,
      /前端 active 1 unread .*登录页 laptop:\/work\/shop on login/,
    ]);
    await expectTexts(rowsOf(page, 'Reservations'), [
      /src\/auth\/.* 前端 waiting 2\dm left backend · New login/,
    ]);
    await expectTexts(rowsOf(page, 'Needs attention'), [
      /urgent Keys leaked .*unread by 前端/,
      /前端 waits for src\/auth\/form.ts, held by backend .*laptop:\/work\/shop on login/,
      /Agreed\? .*ack owed by backend/,
    ]);
    await expectTexts(rowsOf(page, 'Latest threads'), ['Agreed?', 'Keys leaked', '前端 waits']);

    await project.post('mail/ack', { agent_name: '前端', message_id: alarm.id });
    await project.post('mail/ack', { agent_name: 'backend', message_id: ask.id });
    await project.release('backend');
    await waiting;
    await expectTexts(rowsOf(page, 'Reservations'), [/src\/auth\/form.ts .*前端/]);
    await expectTexts(rowsOf(page, 'Needs attention'), []);
  });

  test('looking at every view writes nothing and leaves an idle agent idle', async () => {
    const past = new Past('/projects/idle', 30);
    past.start('backend', 'API');
    past.start('reviewer', 'Review');
    past.reserve('backend', 'src/api/', 'Routes');
    past.send('reviewer', ['backend'], 'Rename the route', { ack_required: true });
    const project = await past.importInto(suite.service);
    const state = async () => [
      await project.events(),
      await project.get('agents', { counts: true }),
    ];
    const before = await state();

    const page = await suite.open(project);
    await expectTexts(rowsOf(page, 'Needs attention'), ['Rename']);
    await panel(page, 'Agents').getByRole('link', { name: 'backend' }).press('Enter');
    await page.locator('main:focus').waitFor();
    await panel(page, 'Open mail').getByRole('link', { name: 'Rename the route' }).click();
    await expectTexts(page.getByRole('list', { name: 'Receipts' }), ['backend: unread, ack owed']);
    for (const view of ['Threads', 'Unanswered']) {
      await page.getByRole('link', { name: view, exact: true }).click();
      await expectTexts(rowsOf(page, view), ['Rename the route']);
    }
    await page.getByRole('link', { name: 'Timeline' }).click();
    await expectTexts(rowsOf(page, 'Held now'), ['src/api/']);

    expect(await state()).toEqual(before);
    expect(page.sent.filter((request) => request.method() !== 'GET')).toEqual([]);
  });

  test("time left follows the service's clock, not the browser's", async () => {
    const project = await suite.service.newProject('backend');
    await project.reserve('backend', ['a.ts'], { ttl_seconds: 1790 });
    const page = await suite.open(project);
    await page.clock.setSystemTime(Date.now() + 5 * 3_600_000);
    await page.reload();
    await expectTexts(rowsOf(page, 'Reservations'), [/2\dm left/]);
  });

  test('a thread shows its summary, Markdown and receipts, at an address of its own', async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    const { id } = await project.send('backend', ['frontend'], {
      subject: 'Login plan',
      thread_id: 'auth/#7',
      ack_required: true,
      body_md: 'Use **tokens** in `src/auth.ts`.\n\n- [ ] Rotate keys\n\n| a |\n|--:|\n| cell |',
    });
    const page = await suite.open(project);
    await panel(page, 'Latest threads').getByRole('link', { name: 'Login plan' }).click();
    await page.reload();
    await expectTexts(page.locator('.markdown :is(strong, code, li, td)'), [
      'tokens',
      'src/auth.ts',
      /^Rotate keys$/,
      'cell',
    ]);
    await expectTexts(panel(page, 'Summary'), [
      /Acks owed frontend .*Action items Rotate keys .*Files src\/auth.ts/,
    ]);

    await project.post('mail/ack', { agent_name: 'frontend', message_id: id });
    await project.post('mail/reply', { sender_name: 'frontend', message_id: id, body_md: '好的' });
    await expectTexts(page.getByRole('article'), [
      'frontend: acknowledged',
      /好的 backend: unread/,
    ]);
    await page.goBack();
    await expectTexts(rowsOf(page, 'Latest threads'), ['2 messages']);
  });

  test('a long thread opens at its end, and every message and word can be reached', async () => {
    const past = new Past('/projects/long', 5);
    past.start('backend', 'API');
    const first = past.send('backend', ['backend'], 'Log', { body_md: 'entry 1.' });
    for (const n of range(28)) past.reply(first, 'backend', `entry ${n + 2}.`);
    past.reply(first, 'backend', `${'word '.repeat(8000)}the very end`);
    past.send('backend', ['backend'], 'Another thread', { body_md: 'Not here' });
    const project = await past.importInto(suite.service);
    const entries = (from, count) => range(count).map((n) => `entry ${from + n}.`);

    const page = await suite.open(project, { thread: first.thread_id });
    await expectTexts(page.locator('.markdown'), [...entries(6, 24), 'word']);
    await button(page, 'Show the whole message').click();
    await expectTexts(page.locator('.markdown').last(), [/the very end$/]);
    await page.getByRole('link', { name: 'Earlier messages' }).click();
    await expectTexts(page.locator('.markdown'), entries(1, 5));

    const linked = await suite.open(project, { thread: first.thread_id, message: 2 });
    await expectTexts(linked.locator('.chosen'), ['entry 2.']);
  });

  test('search marks its matches in English and Chinese, from the keyboard', async () => {
    const project = await suite.service.newProject('backend', 'frontend');
    await project.send('backend', ['frontend'], {
      subject: 'Tokens',
      body_md: 'A token in a subtoken.',
    });
    await project.send('backend', ['frontend'], { subject: '进度', body_md: '用户认证模块已完成' });
    const page = await suite.open(project);
    await expectTexts(connectionOf(page), ['Live']);
    const search = async (query) => {
      await page.keyboard.press('/');
      await page.keyboard.insertText(query);
      await page.keyboard.press('Enter');
    };
    await search('token');
    await expectTexts(page.locator('mark'), [/^Tokens$/, /^token$/]);
    await page.getByRole('searchbox').blur();
    await search('认证');
    await expectTexts(page.locator('mark'), [/^认证$/]);
    await project.send('backend', ['frontend'], { subject: '认证失败' });
    await page.keyboard.press('Enter');
    await expectTexts(page.locator('mark'), [/^认证$/, /^认证$/]);
    await page.reload();
    await page.getByRole('link', { name: '进度' }).press('Enter');
    await expectTexts(page.getByRole('article'), ['用户认证模块已完成']);
  });

  test('the timeline draws reservations and mail, and shows the reservations at a chosen moment', async () => {
    const past = new Past('/projects/history', 55);
    past.start('backend', 'API');
    past.start('frontend', 'Pages');
    const first = past.at(50).reserve('backend', 'schema.sql', 'First');
    past.at(40).send('backend', ['frontend'], 'Nearly done');
    past.at(30).release(first);
    past.at(20).reserve('frontend', 'schema.sql', 'Second');
    for (const n of range(200)) past.at(10).send('frontend', ['backend'], `Later ${n}`);
    const page = await suite.open(await past.importInto(suite.service), { view: 'timeline' });
    await expectTexts(page.locator('.track .bar'), ['First', 'Second']);
    await expectTexts(rowsOf(page, 'Held now'), ['frontend · Second']);
    await expectTexts(page.locator('.legend'), ['Only the newest 200 messages']);

    await page.locator('.bar', { hasText: 'First' }).click();
    await expectTexts(rowsOf(page, 'Held then'), ['backend · First']);
    await page.reload();
    await expectTexts(rowsOf(page, 'Held then'), ['backend · First']);
    await page.getByRole('slider', { name: 'Moment' }).press('Home');
    await expectTexts(panel(page, 'Held then'), ['No reservations']);

    await page.getByRole('link', { name: 'Earlier' }).click();
    await expectTexts(page.locator('.track .bar'), ['First']);
    await page.getByRole('link', { name: 'Nearly done' }).click();
    await expectTexts(page.getByRole('heading', { level: 1 }), ['Nearly done']);
  });

  test('a hidden tab gives up its stream, and catches up when shown', async () => {
    const project = await suite.service.newProject('backend');
    const page = await suite.open(project);
    await expectTexts(connectionOf(page), ['Live']);
    const streamEnded = page.waitForEvent('requestfailed', (request) =>
      request.url().includes('events/stream'),
    );
    await setHidden(page, true);
    await streamEnded;
    await project.reserve('backend', ['a.ts']);
    await setHidden(page, false);
    await expectTexts(rowsOf(page, 'Reservations'), ['a.ts']);
  });

  test('many reservations are drawn a few at a time, and the filter reaches all', async () => {
    const project = await suite.service.newProject('backend');
    await project.reserve(
      'backend',
      range(450).map((n) => `src/file-${n}.ts`),
    );
    const page = await suite.open(project);
    await expectTexts(
      rowsOf(page, 'Reservations'),
      range(25).map((n) => `file-${449 - n}.ts`),
    );
    await page.getByLabel('Filter reservations').fill('FILE-7.');
    await expectTexts(rowsOf(page, 'Reservations'), ['file-7.ts']);
  });

  test('long unbroken text never makes a narrow page scroll sideways', async () => {
    const [name, long] = ['n'.repeat(64), 'x'.repeat(900)];
    const project = suite.service.in(`/${long}`);
    await project.post('session/start', {
      agent_name: name,
      task_description: long,
      checkout: long,
    });
    await project.reserve(name, [long], { reason: long });
    const body_md = `${long}\n\n    ${long}\n\n| ${long} |\n|-|`;
    await project.send(name, [name], { subject: long, body_md, ack_required: true });
    for (const place of [{}, { thread: '1' }, { agent: name }, { view: 'timeline' }]) {
      const page = await suite.open(project, place, { viewport: { width: 360, height: 700 } });
      await page.locator('.rows, .markdown').first().waitFor();
      await expectTexts(page.locator('.loading'), []);
      const width = await page.evaluate('document.documentElement.scrollWidth');
      expect({ place, width }).toEqual({ place, width: 360 });
    }
  });
});
