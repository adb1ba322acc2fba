import { readFileSync } from 'node:fs';
import { Past } from '../../scripts/demo/past.js';
import { range, run } from '../support/processes.js';
import { describeDashboard, expectTexts, link, panel, rowsOf } from './dashboard.js';

const kind = (page, name) => page.getByRole('group', { name }).locator('.rows > li');

describeDashboard('what the page states', (suite) => {
  test('a path in a filter finds the patterns that cover it, as the service does', async () => {
    const project = await suite.service.newProject('ann', 'bob');
    await project.reserve('ann', 'src/auth/**', { reason: 'Login', exclusive: false });
    await project.reserve('bob', '**/*.{md,txt}', { reason: 'Words', exclusive: false });
    const cases = [
      ['src/auth/login.ts', ['ann']],
      [' .\\SRC\\auth\\notes.md ', ['bob', 'ann']],
      [`${project.path}/README.md`, ['bob']],
      ['ann', ['ann']],
      ['/elsewhere/a.c', []],
    ];
    const page = await suite.open(project);
    for (const [typed, holders] of cases) {
      await page.getByLabel('Filter reservations').fill(typed);
      await expectTexts(rowsOf(page, 'Reservations'), holders);
    }
    await expectTexts(panel(page, 'Reservations'), ['No reservation matches']);

    await link(page, 'Timeline').click();
    for (const [typed, holders] of cases) {
      await page.getByLabel('Filter by agent or path').fill(typed);
      await expectTexts(rowsOf(page, 'Held now'), holders);
      await expectTexts(page.locator('.of-agent'), holders.toSorted());
    }
    await project.release('ann');
    await page.getByLabel('Filter by agent or path').fill('src/auth/login.ts');
    await expectTexts(page.locator('.track .bar'), ['Login']);
    await expectTexts(panel(page, 'Held now'), ['No reservation matches']);
  });

  test('a question that was read is owed until it is answered, in every list', async () => {
    const project = await suite.service.newProject('ann', 'bob');
    const { id } = await project.send('ann', 'bob', {
      subject: 'Roll back?',
      importance: 'urgent',
    });
    await project.post('mail/read', { agent_name: 'bob', message_id: id });
    const row = /urgent Roll back\? .*no answer from bob/;
    const page = await suite.open(project);
    await expectTexts(rowsOf(page, 'Needs attention'), [row]);
    await link(panel(page, 'Agents'), 'bob').click();
    await expectTexts(rowsOf(page, 'Open mail'), [row]);
    await link(panel(page, 'Open mail'), 'Roll back?').click();
    await expectTexts(panel(page, 'Summary'), [/Open questions Roll back\? · for bob/]);
    await link(page, 'Unanswered').click();
    await expectTexts(panel(page, 'Unanswered'), [/1 message, .*no answer from bob/]);
    await project.post('mail/reply', {
      sender_name: 'bob',
      message_id: id,
      body_md: 'No.',
      importance: 'low',
    });
    await expectTexts(panel(page, 'Unanswered'), ['No answer is owed']);
  });

  test("the README's refused reserve and a denied edit show, also on the agent's page", async () => {
    const [, commands] = /```sh\n(api=.+?)```/s.exec(readFileSync('README.md', 'utf8'));
    await run('bash', ['-c', commands.replace('localhost:3847', suite.service.url)]);
    const project = suite.service.in('/demo');
    const page = await suite.open(project);
    const refused =
      /frontend could not reserve src\/\*\*\/login.\* .*held by backend as src\/auth\/\*.ts/;
    await expectTexts(rowsOf(page, 'Needs attention'), [
      /frontend could not reserve .*src\/\*\*\/login.*held by backend/,
    ]);

    await project.reserve('backend', 'db.sql');
    await project.post('files/denial', {
      agent_name: 'frontend',
      paths: 'db.sql',
      reservation_ids: 2,
    });
    await link(panel(page, 'Agents'), 'frontend').click();
    await expectTexts(rowsOf(page, 'Blocked'), [
      /^blocked frontend was denied an edit of db.sql/,
      refused,
    ]);
    await project.release('backend');
    await expectTexts(rowsOf(page, 'Blocked'), [/^over/, /^over/]);
    await link(page, 'Overview').click();
    await expectTexts(panel(page, 'Needs attention'), ['Nothing needs you']);
  });

  test('it does not say that all is well while it cannot tell', async () => {
    const page = await suite.open(await suite.service.newProject('ann'));
    await page.route('**/api/attention*', (route) => route.fulfill({ status: 502 }));
    await page.reload();
    await expectTexts(panel(page, 'Needs attention'), [/^Needs attention The service .* 502\.$/]);
  });

  test('a waiter is shown with the file that is held', async () => {
    const project = await suite.service.newProject('ann', 'bob');
    await project.reserve('ann', 'held.ts');
    await project.tryReserve('bob', 'held.ts');
    await project.reserve('bob', ['a.ts', 'b.ts', 'c.ts', 'held.ts'], { queue: true });
    await expectTexts(rowsOf(await suite.open(project), 'Needs attention'), [
      'bob waits for held.ts, held by ann',
    ]);
  });

  test('how a reservation ended is drawn, and for a forced release who and why', async () => {
    const project = await suite.service.newProject('ann', 'lead');
    await project.reserve('ann', ['a.ts', 'b.ts']);
    await project.post('files/force-release', {
      agent_name: 'lead',
      reservation_ids: 1,
      reason: 'It crashed',
    });
    await project.release('ann');
    const page = await suite.open(project, { view: 'timeline' });
    await expectTexts(page.locator('.lane:not(.of-agent)'), [
      /^a.ts released by force by lead, .* · It crashed$/,
      /^b.ts released \w/,
    ]);
  });

  test('importance chooses the mail, and no kind crowds out another', async () => {
    const past = new Past('/projects/crowded', 40);
    for (const name of ['ann', 'bob', 'sleeper']) past.start(name, 'Work');
    past.reserve('sleeper', 'held.ts', 'Forgotten');
    past.send('ann', ['bob'], 'Old alarm', { importance: 'urgent' });
    for (const n of range(60)) past.send('ann', ['bob'], `Routine ${n}`, { ack_required: true });
    const project = await past.importInto(suite.service);
    const page = await suite.open(project);
    await expectTexts(kind(page, 'Unanswered mail'), ['Old alarm', 'Routine 59', 'Routine 58']);

    for (const n of range(6))
      await project.send('ann', 'bob', { subject: `Alarm ${n}`, importance: 'urgent' });
    await project.tryReserve('bob', 'held.ts');
    await expectTexts(rowsOf(page, 'Needs attention'), [
      ...['Alarm 5', 'Alarm 4', 'Alarm 3'],
      ...['sleeper is silent with held.ts, wanted by bob', 'bob could not reserve'],
    ]);
    await link(page, '64 more').click();
    await expectTexts(rowsOf(page, 'Unanswered').nth(6), ['Old alarm']);
    await link(page, 'Next →').click();
    await expectTexts(
      rowsOf(page, 'Unanswered'),
      range(17).map((n) => `Routine ${16 - n} `),
    );
  });
});
