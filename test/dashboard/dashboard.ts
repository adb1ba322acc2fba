import { eventually } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeWith } from '../support/suites.js';
import { addressOf, launchChromium } from './chromium.js';

const PATIENCE_MS = 30_000;

/**
 * A suite with a browser and a built service. `open` shows a client's project in a fresh profile.
 * An uncaught error or a breach of the Content-Security-Policy in any page fails the test.
 */
export function describeDashboard(title, body, settings = {}) {
  describeWith(['chromium'], title, () => {
    let browser;
    let faults;
    const suite = {
      async open(client, place, options) {
        const context = await browser.newContext(options);
        context.setDefaultTimeout(PATIENCE_MS);
        const page = Object.assign(await context.newPage(), { sent: [] });
        page.on('request', (request) => page.sent.push(request));
        page.on('pageerror', (error) => faults.push(error.message));
        page.on('console', (line) => {
          if (/Content.Security.Policy/.test(line.text()) && !/frame-ancestors/.test(line.text()))
            faults.push(line.text());
        });
        await page.goto(addressOf(client, place));
        return page;
      },
    };
    beforeAll(async () => {
      [browser, suite.service] = await Promise.all([launchChromium(), startService(settings)]);
    });
    beforeEach(() => {
      faults = [];
    });
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      expect(faults).toEqual([]);
    });
    afterAll(() => browser?.close());
    body(suite);
  });
}

export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const rowsOf = (page, name) => panel(page, name).locator('.rows > li');
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const connectionOf = (page) => page.getByRole('status', { name: 'Connection' });

/** Waits until the matched elements are as many as `expected`, and each has its text or pattern. */
export async function expectTexts(locator, expected) {
  const matchers = expected.map((text) =>
    typeof text === 'string' ? expect.stringContaining(text) : expect.stringMatching(text),
  );
  let texts;
  await eventually(async () => {
    texts = (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
    return (
      texts.length === matchers.length &&
      matchers.every((matcher, at) => matcher.asymmetricMatch(texts[at]))
    );
  }, PATIENCE_MS).catch(() => {});
  expect(texts).toEqual(matchers);
}

export async function fillIn(form, values) {
  for (const [label, value] of Object.entries(values))
    await form.getByLabel(label, { exact: true }).fill(value);
}

export const dialogOf = (page) => page.getByRole('dialog');
export const noticeOf = (page) => page.locator('.notice');
export const link = (within, name) => within.getByRole('link', { name, exact: true });
export const cardOf = (page, id) =>
  page.getByRole('article', { name: `Message ${id}`, exact: true });

export async function sayWho(page, name) {
  await page.locator('.who').click();
  await fillIn(dialogOf(page), { 'Your name': name });
  await page.keyboard.press('Enter');
  await expectTexts(page.locator('.who'), [`You: ${name}`]);
}

export async function signIn(page, token) {
  await fillIn(page, { Token: token });
  await page.keyboard.press('Enter');
}

export const setHidden = (page, hidden) =>
  page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'))`);

export async function compose(suite, project, values) {
  const page = await suite.open(project);
  await button(page, 'New message').click();
  await fillIn(dialogOf(page), { 'Your name': 'operator', ...values });
  return page;
}
