import { randomUUID } from 'node:crypto';
import { query, startPostgres } from '../support/postgres.js';
import { dataFolder, startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';
import { addressOf, launchChromium } from './chromium.js';
import {
  button,
  connectionOf,
  describeDashboard,
  dialogOf,
  expectTexts,
  fillIn,
  rowsOf,
  sayWho,
  signIn,
} from './dashboard.js';

const ADMIN_TOKEN = randomUUID();
const settings = { ADMIN_TOKEN, DATA_DIR: dataFolder() };

describeDashboard(
  'with authentication on',
  (suite) => {
    test('it asks for a token, and keeps it out of URLs and lasting storage', async () => {
      const project = await suite.service.newProject('backend');
      const page = await suite.open(project);
      for (const wrong of ['令牌', 'mistyped']) {
        await signIn(page, wrong);
        await expectTexts(page.getByRole('alert'), ['not accepted']);
      }
      await signIn(page, ADMIN_TOKEN);
      await expectTexts(connectionOf(page), ['Live']);
      await page.reload();
      await expectTexts(rowsOf(page, 'Agents'), ['backend']);

      const addresses = [page.url(), ...page.sent.map((request) => request.url())];
      const kept = await page.context().storageState();
      expect(JSON.stringify([addresses, kept, await page.content()])).not.toContain(ADMIN_TOKEN);
      await button(page, 'Sign out').click();
      await page.getByLabel('Token', { exact: true }).waitFor();
      expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain(ADMIN_TOKEN);
    });

    test('a revoked token is asked for again, and the draft stays', async () => {
      const project = await suite.service.newProject('backend');
      const { id, token } = await project.post('tokens');
      const page = await suite.open(suite.service);
      await signIn(page, token);
      await button(page, 'New message').click();
      await fillIn(dialogOf(page), { Subject: 'Kept' });

      await suite.service.post('tokens/revoke', { id });
      await expectTexts(page.getByRole('alert'), ['not accepted']);
      await signIn(page, ADMIN_TOKEN);
      expect(await page.getByLabel('Subject').inputValue()).toBe('Kept');
    });

    test('what a token does not allow is not offered', async () => {
      const project = await suite.service.newProject('backend');
      await project.reserve('backend', 'a.ts');
      await project.createTask('backend', 'Work');
      await project.send('backend', 'human', { ack_required: true, pin: true });
      async function buttonsWith(rights, bar) {
        const page = await suite.open(project);
        await signIn(page, (await project.post('tokens', rights)).token);
        const found = [];
        for (const place of [{}, { view: 'tasks' }, { thread: 1 }]) {
          await page.goto(addressOf(project, place));
          await expectTexts(page.locator('.top-bar'), [bar]);
          await expectTexts(page.locator('.loading'), []);
          found.push(...(await page.locator('main button').allInnerTexts()));
        }
        return found;
      }
      expect(await buttonsWith({ read_only: true }, /Read-only Sign out$/)).toEqual([]);
      const ofHuman = await buttonsWith({ agent_name: 'human' }, /You: human .*New message/);
      expect(ofHuman).toEqual(expect.arrayContaining(['Acknowledge', 'New task', 'Release…']));
      expect(ofHuman).not.toContain('Redact…');
    });

    test('signing out leaves no draft and no name to the next user', async () => {
      const project = await suite.service.newProject('backend');
      await project.send('backend', 'backend');
      const page = await suite.open(project, { thread: 1 });
      await signIn(page, ADMIN_TOKEN);
      await sayWho(page, 'private-name');
      await fillIn(page, { Message: 'private reply' });
      await button(page, 'New message').click();
      await fillIn(dialogOf(page), { Subject: 'private subject' });
      await page.reload();
      const otherTab = await page.context().newPage();
      await otherTab.goto(addressOf(project));
      await signIn(otherTab, ADMIN_TOKEN);
      await button(otherTab, 'Sign out').click();
      await page.getByLabel('Token', { exact: true }).waitFor();
      expect(await page.evaluate('JSON.stringify([sessionStorage, localStorage])')).not.toContain(
        'private',
      );
      await signIn(page, ADMIN_TOKEN);
      await expectTexts(page.locator('.who'), ['Say who you are']);
      expect(await page.getByLabel('Message', { exact: true }).inputValue()).toBe('');
    });

    test.each([
      ['is loaded again', {}],
      ["comes out of the browser's cache", { keepsPages: true }],
    ])('signing out reaches a tab that was elsewhere, and %s by Back', async (_how, options) => {
      const project = await suite.service.newProject('backend');
      const browser = await launchChromium(options);
      try {
        const context = await browser.newContext();
        const [page, otherTab] = [await context.newPage(), await context.newPage()];
        for (const tab of [page, otherTab]) {
          await tab.goto(addressOf(project));
          await signIn(tab, ADMIN_TOKEN);
        }
        await button(page, 'New message').click();
        await fillIn(dialogOf(page), { Subject: 'private subject' });
        const visited = [page.url()];
        await page.goto(addressOf(project, { view: 'projects' }));
        await button(page, 'Sign out').waitFor();
        visited.unshift(page.url());
        await page.goto(`${suite.service.url}/icon.svg`);
        await button(otherTab, 'Sign out').click();
        await otherTab.getByLabel('Token', { exact: true }).waitFor();

        for (const address of visited) {
          // Leaving the page within the call would take the call's answer with it.
          await page.evaluate('setTimeout(() => history.back(), 100)');
          await page.waitForFunction((href) => globalThis.location.href === href, address);
          await page.getByLabel('Token', { exact: true }).waitFor();
          const kept = await page.evaluate('JSON.stringify(sessionStorage)');
          expect(kept).not.toMatch(new RegExp(`private|${ADMIN_TOKEN}`));
        }
      } finally {
        await browser.close();
      }
    });

    test('the top bar, at its fullest, fits every width', async () => {
      const page = await suite.open(await suite.service.newProject('backend'));
      await signIn(page, ADMIN_TOKEN);
      await expectTexts(connectionOf(page), ['Live']);
      for (let width = 320; width <= 1280; width += 96) {
        await page.setViewportSize({ width, height: 700 });
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
      }
    });

    test('a dropped connection shows, and the page catches up on what it missed', async () => {
      const project = await suite.service.newProject('backend', 'frontend');
      await project.send('backend', ['frontend'], { subject: 'Before' });
      const page = await suite.open(project);
      await signIn(page, ADMIN_TOKEN);
      await expectTexts(connectionOf(page), ['Live']);
      await expectTexts(rowsOf(page, 'Latest threads'), ['Before']);

      await suite.service.program.stop('SIGTERM');
      await expectTexts(connectionOf(page), ['Offline']);
      await expectTexts(page.getByRole('alert'), ['connection is lost']);
      await expectTexts(rowsOf(page, 'Latest threads'), ['Before']);

      // The page stays cut off until the write is over, so no event can tell it.
      await page.context().setOffline(true);
      suite.service = await startService({ ...settings, PORT: suite.service.port });
      await project.send('backend', ['frontend'], { subject: 'Meanwhile' });
      await page.context().setOffline(false);
      await expectTexts(connectionOf(page), ['Live']);
      await expectTexts(rowsOf(page, 'Latest threads'), ['Meanwhile', 'Before']);
      await project.send('backend', ['frontend'], { subject: 'After' });
      await expectTexts(rowsOf(page, 'Latest threads'), ['After', 'Meanwhile', 'Before']);
      await expectTexts(page.getByRole('alert'), []);
    });
  },
  settings,
);

describeOnPostgres('on PostgreSQL', () =>
  describeDashboard('a database that refuses writes', (suite) => {
    test('is said before anything is written', async () => {
      const { url } = await startPostgres();
      const service = await startService({ DATABASE_URL: url });
      const project = await service.newProject('backend');
      await query(url, 'ALTER SYSTEM SET default_transaction_read_only = on');
      await query(url, 'SELECT pg_reload_conf()');
      await expectTexts((await suite.open(project)).locator('.banner'), ['read-only']);
      await service.program.stop();
    });
  }),
);
