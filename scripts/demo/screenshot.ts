// Writes docs/dashboard.png. Given a folder, it writes the main views there instead, in light and
// dark, wide and narrow, to be looked over after a change of style.
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { addressOf, launchChromium } from '../../test/dashboard/chromium.js';
import type { Client } from '../../test/support/client.js';
import { cleanUp } from '../../test/support/processes.js';
import { startService } from '../../test/support/service.js';
import { fillShop } from './shop.js';

const VIEWPORTS = { wide: { width: 1360, height: 800 }, narrow: { width: 390, height: 800 } };
const VIEWS = {
  overview: {},
  thread: { thread: 'SHOP-412' },
  'thread-chinese': { thread: 'msg-5' },
  search: { search: 'intent or 结账' },
  timeline: { view: 'timeline', at: new Date(Date.now() - 30 * 60_000).toISOString() },
  agent: { agent: 'backend' },
  projects: { project: '', view: 'projects' },
};

async function show(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await page.locator('.panel').first().waitFor();
  await page.waitForFunction(() => !document.querySelector('.loading, .dot.connecting'));
}

async function shootViews(browser: Browser, shop: Client, folder: string): Promise<void> {
  for (const colorScheme of ['light', 'dark'] as const) {
    for (const [size, viewport] of Object.entries(VIEWPORTS)) {
      const page = await browser.newPage({ colorScheme, viewport });
      const shoot = (name: string): Promise<Buffer> =>
        page.screenshot({ path: join(folder, `${name}-${colorScheme}-${size}.png`) });
      for (const [name, place] of Object.entries(VIEWS)) {
        await show(page, addressOf(shop, place));
        await shoot(name);
      }
      await show(page, addressOf(shop));
      await page.getByRole('button', { name: 'New message' }).click();
      await shoot('composer');
      await page.close();
    }
  }
}

const [folder] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const shop = await fillShop(await startService());
  if (folder) {
    await shootViews(browser, shop, folder);
  } else {
    const page = await browser.newPage({ viewport: VIEWPORTS.wide });
    await show(page, addressOf(shop));
    await page.screenshot({ path: 'docs/dashboard.png' });
  }
} finally {
  await browser.close();
  await cleanUp();
}
