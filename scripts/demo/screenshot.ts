// Writes docs/dashboard.png. Given a folder, it writes every view there instead, in light and
// dark, wide and narrow, to be looked over after a change of style.
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { addressOf, launchChromium } from '../../test/dashboard/chromium.js';
import type { Client } from '../../test/support/client.js';
import { cleanUp } from '../../test/support/processes.js';
import { startService } from '../../test/support/service.js';
import { BLOCKED, fillAwkward } from './awkward.js';
import { fillPlans } from './plans.js';
import { fillShop } from './shop.js';

const VIEWPORTS = { wide: { width: 1360, height: 800 }, narrow: { width: 320, height: 800 } };
const viewsOf = (thread: string, agent: string): Record<string, object> => ({
  overview: {},
  changes: { view: 'changes' },
  tasks: { view: 'tasks' },
  threads: { view: 'threads' },
  unanswered: { view: 'unanswered' },
  thread: { thread },
  search: { search: 'intent or 结' },
  timeline: { view: 'timeline', at: new Date(Date.now() - 30 * 60_000).toISOString() },
  agent: { agent },
  projects: { project: '', view: 'projects' },
});

/** A view, and the button on it that opens a dialog. */
const DIALOGS = {
  composer: [{}, 'New message'],
  release: [{}, 'Release'],
  'new-task': [{ view: 'tasks' }, 'New task'],
} as const;

async function show(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await page.locator('.panel').first().waitFor();
  await page.waitForFunction(() => !document.querySelector('.loading, .dot.connecting'));
}

async function shootViews(
  browser: Browser,
  project: Client,
  views: Record<string, object>,
  prefix: string,
  dialogs: Partial<typeof DIALOGS> = DIALOGS,
): Promise<void> {
  for (const colorScheme of ['light', 'dark'] as const) {
    for (const [size, viewport] of Object.entries(VIEWPORTS)) {
      const page = await browser.newPage({ colorScheme, viewport });
      await page.addInitScript(`localStorage['agent-mail name'] = '"human"'`);
      const pathOf = (name: string): string => `${prefix}-${name}-${colorScheme}-${size}.png`;
      for (const [name, place] of Object.entries(views)) {
        await show(page, addressOf(project, place));
        await page.screenshot({ path: pathOf(name), fullPage: true });
      }
      for (const [name, [place, button]] of Object.entries(dialogs)) {
        await show(page, addressOf(project, place));
        await page.getByRole('button', { name: button }).first().click();
        await page.screenshot({ path: pathOf(name) });
      }
      await page.close();
    }
  }
}

const [folder] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const service = await startService();
  const shop = await fillShop(service);
  if (folder) {
    await shootViews(browser, shop, viewsOf('SHOP-412', 'backend'), join(folder, 'shop'));
    const awkward = await fillAwkward(service);
    await shootViews(browser, awkward, viewsOf('PAY-1', BLOCKED), join(folder, 'awkward'));
    for (const count of [5, 200])
      await shootViews(
        browser,
        await fillPlans(service, count / 5),
        { overview: {}, tasks: { view: 'tasks' }, task: { view: 'tasks', task: 1 } },
        join(folder, `${count}-tasks`),
        { 'new-task': DIALOGS['new-task'] },
      );
  } else {
    const page = await browser.newPage({ viewport: VIEWPORTS.wide });
    await show(page, addressOf(shop));
    await page.screenshot({ path: 'docs/dashboard.png' });
  }
} finally {
  await browser.close();
  await cleanUp();
}
