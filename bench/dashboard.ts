// Measures the dashboard in Chromium on a large project: at rest, and during a flood of sends.
import { cpus, loadavg } from 'node:os';
import type { Browser, Page } from 'playwright-core';
import { Past } from '../scripts/demo/past.js';
import { reportAll } from '../scripts/demo/reports.js';
import { addressOf, launchChromium } from '../test/dashboard/chromium.js';
import type { Client } from '../test/support/client.js';
import { query, startPostgres } from '../test/support/postgres.js';
import { cleanUp, range, sleep } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { median } from './load.js';

const [AGENTS, RESERVATIONS, MESSAGES] = [100, 1000, 100_000];
const [TASKS, CHECKOUTS, CHANGED_FILES] = [1000, 30, 50];
const LOADS = 5;
const SENDERS = 8;
const FLOOD_MS = 10_000;

/** Each view, and what is on the page once it has drawn its data. */
const VIEWS = [
  ['overview', {}, '[aria-label="Reservations"] .rows'],
  ['thread of 10,000', { thread: 'long' }, '.markdown'],
  ['search', { search: 'migration' }, 'mark'],
  ['timeline', { view: 'timeline' }, '.track .bar'],
  ['changes', { view: 'changes' }, '.change-grid'],
  ['tasks', { view: 'tasks' }, '.task'],
] as const;
const FLOODED = ['overview', 'thread of 10,000', 'timeline'];

const agent = (n: number): string => `agent-${n % AGENTS}`;
const bodyOf = (n: number): string =>
  `The **migration** for \`src/module-${n % RESERVATIONS}.ts\` is ready. ${'Please review the change. '.repeat(8)}`;

function largePast(): Past {
  const past = new Past('/projects/large', 50);
  for (const n of range(AGENTS)) past.start(agent(n), `Work on module ${n}`);
  for (const n of range(TASKS)) {
    const isClaimed = n % 10 === 0;
    past.task(agent(n), `Rework module ${n}`, {
      body_md: bodyOf(n),
      state: n % 2 === 1 ? 'done' : undefined,
      ...(isClaimed || n % 2 === 1 ? { agent_name: agent(n) } : { paths: [`lib/${n}/`] }),
    });
  }
  for (const n of range(MESSAGES)) {
    past.at(50 * (1 - n / MESSAGES));
    if (n % (MESSAGES / RESERVATIONS) === 0)
      past.reserve(agent(n / 100), `src/module-${n}.ts`, 'Rework', 180);
    past.send(agent(n), [agent(n + 1)], `Change ${n}`, {
      thread_id: n % 10 === 0 ? 'long' : `topic-${Math.floor(n / 10)}`,
      body_md: bodyOf(n),
      ack_required: n % 7 === 0,
    });
  }
  return past;
}

/** Each checkout shares ten files with the one before, and conflicts with it in one. */
const works = range(CHECKOUTS).map((n) => {
  const paths = range(CHANGED_FILES).map(
    (file) => `src/part-${n * (CHANGED_FILES - 10) + file}.ts`,
  );
  const place = { host: `host-${n % 3}`, checkout: `/work/${n}`, branch: `work-${n}` };
  return {
    agent_name: agent(n),
    ...place,
    paths,
    collisions: n > 0 ? { [paths[0]!]: agent(n - 1) } : {},
  };
});

/** Loads a view with an empty cache. Its time runs from navigation until nothing is loading. */
async function open(browser: Browser, address: string, content: string): Promise<[Page, number]> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
  await page.goto(address, { waitUntil: 'commit' });
  const drawnAt = await page.waitForFunction(
    (selector) =>
      document.querySelector(selector) && !document.querySelector('.loading') && performance.now(),
    content,
  );
  return [page, (await drawnAt.jsonValue()) as number];
}

async function measureLoads(browser: Browser, address: string, content: string): Promise<object> {
  const loads = [];
  for (let run = 0; run < LOADS; run++) {
    const [page, time] = await open(browser, address, content);
    const size = await page.evaluate(() => ({
      elements: document.querySelectorAll('*').length,
      bytes: (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
        .filter(({ name }) => name.includes('/api/'))
        .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
    }));
    loads.push({ time, ...size });
    await page.close();
  }
  return {
    'drawn, ms': Math.round(median(loads.map(({ time }) => time))),
    elements: Math.round(median(loads.map(({ elements }) => elements))),
    'API answers, kB': Math.round(median(loads.map(({ bytes }) => bytes / 1000))),
  };
}

/** Sends as fast as the service answers, and returns the sends a second. */
async function flood(project: Client): Promise<number> {
  const end = Date.now() + FLOOD_MS;
  let sent = 0;
  const sender = async (n: number): Promise<void> => {
    for (; Date.now() < end; sent++)
      await project.send(agent(n), [agent(sent)], { thread_id: 'long', body_md: bodyOf(sent) });
  };
  await Promise.all(range(SENDERS).map(sender));
  return Math.round(sent / (FLOOD_MS / 1000));
}

/** Types into the search field during a flood, timing each key until the frame after it. */
async function measureFlood(page: Page, project: Client, lastSubject: string): Promise<object> {
  await page.locator('.dot.live').waitFor();
  await page.getByLabel('Search mail').focus();
  const keyTimes = await page.evaluateHandle(() => {
    const times: number[] = [];
    addEventListener('keydown', ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - timeStamp))),
    );
    return times;
  });
  let requests = 0;
  page.on('request', () => requests++);
  const flooding = flood(project);
  for (const end = Date.now() + FLOOD_MS; Date.now() < end; await sleep(100))
    await page.keyboard.press('a');
  const rate = await flooding;
  const requestRate = requests / (FLOOD_MS / 1000);

  await project.send(agent(0), [agent(1)], {
    subject: lastSubject,
    thread_id: 'long',
    importance: 'urgent',
  });
  const sentAt = performance.now();
  await page.waitForFunction(
    (text) => document.querySelector('main')!.innerHTML.includes(text),
    lastSubject,
    { polling: 50 },
  );
  const lag = Math.round(performance.now() - sentAt);
  const times = await keyTimes.jsonValue();
  return {
    'sends/s': rate,
    'page requests/s': requestRate,
    'key, median ms': Math.round(median(times)),
    'key, worst ms': Math.round(Math.max(...times)),
    'last message shown, ms': lag,
  };
}

const browser = await launchChromium();
try {
  const { url } = await startPostgres();
  const project = await largePast().importInto(await startService({ DATABASE_URL: url }));
  await reportAll(project, works);
  await query(url, 'VACUUM ANALYZE');
  const describeLoad = (): string => `load average ${loadavg()[0]!.toFixed(1)}`;
  console.log(
    `${cpus().length} cores, ${cpus()[0]!.model}, Chromium ${browser.version()}, ${describeLoad()}`,
  );

  const atRest: Record<string, object> = {};
  for (const [name, place, content] of VIEWS)
    atRest[name] = await measureLoads(browser, addressOf(project, place), content);
  console.table(atRest);

  const flooded: Record<string, object> = { 'no page': { 'sends/s': await flood(project) } };
  for (const [name, place, content] of VIEWS.filter(([name]) => FLOODED.includes(name))) {
    const [page] = await open(browser, addressOf(project, place), content);
    flooded[name] = await measureFlood(page, project, `The last, for the ${name}`);
    await page.close();
  }
  console.table(flooded);
  console.log(describeLoad());
} finally {
  await browser.close();
  await cleanUp();
}
