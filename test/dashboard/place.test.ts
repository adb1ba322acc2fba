import { BLOCKED, FILE, fillAwkward, HOLDER } from '../../scripts/demo/awkward.js';
import { Past } from '../../scripts/demo/past.js';
import { fillShop } from '../../scripts/demo/shop.js';
import { eventually, range } from '../support/processes.js';
import { addressOf } from './chromium.js';
import { button, cardOf, describeDashboard, dialogOf, expectTexts, fillIn } from './dashboard.js';
import { link, panel, rowsOf } from './dashboard.js';

const entries = (first, last) => range(last - first + 1).map((n) => `entry ${first + n}.`);
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);
const isInView = async (locator) => {
  const top = await topOf(locator);
  return top > 0 && top < 700;
};

const untilScrolled = (page, top) =>
  eventually(async () => (await page.evaluate('scrollY')) === top);

/** Scrolls as a reader does. */
async function wheelTo(page, top) {
  await page.mouse.wheel(0, top - (await page.evaluate('scrollY')));
  await untilScrolled(page, top);
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
}

describeDashboard("the reader's place", (suite) => {
  function longThread(name, count) {
    const past = new Past(name, 5);
    past.start('backend', 'API');
    for (const body_md of entries(1, count))
      past.send('backend', ['backend'], 'Log', { body_md, thread_id: 'log' });
    return past;
  }
  const add = (project, body_md) =>
    project.send('backend', 'backend', { body_md, thread_id: 'log' });

  test.each([
    ['a chosen message', { message: 101 }, 96],
    ['the newest page', {}, 99],
  ])('new mail moves nothing at %s', async (_, place, first) => {
    const project = await longThread(`/projects/from-${first}`, 123).importInto(suite.service);
    const page = await suite.open(project, { thread: 'log', ...place });
    await expectTexts(page.locator('.markdown'), entries(first, 123));
    await eventually(() => isInView(cardOf(page, 101)));
    const top = await topOf(cardOf(page, 101));
    for (const body of entries(124, 126)) await add(project, body);
    await expectTexts(page.locator('.markdown'), entries(first, 126));
    expect(await topOf(cardOf(page, 101))).toBe(top);
  });

  test('an old message leads on to all that came after it', async () => {
    const project = await longThread('/projects/onward', 123).importInto(suite.service);
    const page = await suite.open(project, { thread: 'log', message: 10 });
    for (const [first, last] of [
      [5, 54],
      [55, 104],
    ]) {
      await expectTexts(page.locator('.markdown'), entries(first, last));
      await link(page, '↓ Later messages').click();
    }
    await expectTexts(page.locator('.markdown'), entries(105, 123));
    await link(page, '↑ Earlier messages').click();
    await expectTexts(page.locator('.markdown'), entries(80, 104));
    await eventually(() => isInView(cardOf(page, 104)));
  });

  test('Back, Forward and a reload bring back the scroll, the filter and the rows shown', async () => {
    const past = longThread('/projects/back', 40);
    for (const n of range(60)) past.reserve('backend', `src/file-${n}.ts`, 'Work');
    past.reserve('backend', 'other.ts', 'Work');
    const page = await suite.open(await past.importInto(suite.service));
    await page.getByLabel('Filter reservations').fill('file-');
    await expectTexts(rowsOf(page, 'Reservations').first(), ['file-59.ts']);
    await page.getByRole('button', { name: 'Show more' }).click();
    await wheelTo(page, 2000);
    await link(page, 'Log').evaluate((element) => element.click());
    await expectTexts(page.locator('.markdown'), entries(16, 40));
    expect(await page.evaluate('scrollY')).toBe(0);
    await wheelTo(page, 900);

    await page.goBack();
    await untilScrolled(page, 2000);
    expect(await page.getByLabel('Filter reservations').inputValue()).toBe('file-');
    for (const move of ['goForward', 'reload']) {
      await page[move]();
      await expectTexts(page.locator('.markdown'), entries(16, 40));
      await untilScrolled(page, 900);
    }
  });

  test('a match far into a body is marked and scrolled to', async () => {
    const project = await suite.service.newProject('backend');
    await add(project, `${'Some filler words.\n\n'.repeat(1500)}The **needles** are here.`);
    const page = await suite.open(project, { search: 'needle' });
    await link(page, 'Hello').click();
    await expectTexts(page.locator('article mark'), [/^needles$/]);
    await eventually(() => isInView(page.locator('mark')));
  });

  test('a time can be typed, and zooming keeps it in view', async () => {
    const past = new Past('/projects/zoom', 3000);
    past.start('backend', 'API');
    const held = past.reserve('backend', 'a.ts', 'Long ago', 10);
    const moment = new Date(Date.parse(held.created_at) + 300_000).setMilliseconds(0);
    const project = await past.importInto(suite.service);
    const page = await suite.open(project, { view: 'timeline' }, { timezoneId: 'Asia/Shanghai' });
    const local = new Date(moment + 8 * 3_600_000).toISOString().slice(0, 19);
    await page.getByLabel('Time', { exact: true }).fill(local.replace(/:00$/, ''));
    await page.keyboard.press('Enter');
    for (const span of ['7d', '5m', '6h']) {
      await link(page, span).click();
      await expectTexts(page.locator('[aria-label=Period] [aria-current]'), [span]);
      await expectTexts(rowsOf(page, 'Held then'), ['Long ago']);
      await expectTexts(page.locator('.track .bar'), ['Long ago']);
      const [at, until] = ['at', 'until'].map((name) => new URL(page.url()).searchParams.get(name));
      expect(Date.parse(at)).toBe(moment);
      if (span === '5m') expect(Date.parse(until) - moment).toBeLessThan(300_000);
      await page.locator('.cursor').waitFor({ state: 'attached' });
    }
  });

  test('no name or path is cut, and no view scrolls sideways, wide or at 320 px', async () => {
    const project = await fillAwkward(suite.service);
    const page = await suite.open(project);
    const views = ['changes', 'tasks', 'timeline', 'threads', 'unanswered'].map((view) => ({
      view,
    }));
    for (const width of [1280, 320]) {
      await page.setViewportSize({ width, height: 700 });
      for (const place of [{}, { agent: BLOCKED }, { thread: 'PAY-1' }, ...views]) {
        await page.goto(addressOf(project, place));
        await page.locator('main').getByText(HOLDER).first().waitFor();
        await expectTexts(page.locator('.loading'), []);
        const cut = await page.locator('main :not(.subject)').evaluateAll(
          (all, texts) =>
            all
              .filter((each) => texts.some((text) => each.textContent.includes(text)))
              .filter((each) => each.scrollWidth > each.clientWidth + 1)
              .filter((each) =>
                each.ownerDocument.defaultView
                  .getComputedStyle(each)
                  .overflowX.match(/hidden|clip/),
              )
              .map((each) => each.className),
          [HOLDER, BLOCKED, FILE],
        );
        const pageWidth = await page.evaluate('document.documentElement.scrollWidth');
        expect({ place, cut, pageWidth }).toEqual({ place, cut: [], pageWidth: width });
      }
    }
  });

  test('Enter opens every view, and Tab reaches all of its controls, each with a ring', async () => {
    const project = await fillShop(suite.service);
    const page = await suite.open(project);
    const controls = page.locator('main :is(a, button, input, select, textarea, summary):visible');
    const names = [
      'Changes',
      'Tasks',
      'Timeline',
      'Unanswered',
      'Threads',
      '结账页中文文案请审阅',
      'localisation',
      'Overview',
    ];
    for (const name of names) {
      await link(page, name).first().press('Enter');
      await expectTexts(page.locator('.loading'), []);
      if (name === 'Overview') await panel(page, 'Pinned').waitFor();
      await button(page, 'Skip to content').press('Enter');
      await page.evaluate(`window.ringed = new Set();
        onkeyup = ({ target }) => getComputedStyle(target).outlineStyle !== 'none' && ringed.add(target);
        0`);
      do await page.keyboard.press('Tab');
      while (await page.evaluate("!!document.activeElement.closest('main')"));
      const missed = await controls.evaluateAll((all) =>
        all.filter((each) => !globalThis.ringed.has(each)).map((each) => each.outerHTML),
      );
      expect({ name, missed, isEmpty: (await controls.count()) === 0 }).toEqual({
        name,
        missed: [],
        isEmpty: false,
      });
    }
  });

  test('errors speak of what is on the page, not of fields and routes', async () => {
    const project = await suite.service.newProject('backend');
    const page = await suite.open(project);
    const expectPlain = async (text) => {
      const alert = page.getByRole('alert').first();
      await expectTexts(alert, [text]);
      expect(await alert.innerText()).not.toMatch(/\w_\w|\/api|GET|POST/);
    };
    await button(page, 'New message').click();
    for (const [values, text] of [
      [{ To: 'backend', Subject: 'Hi', 'Your name': 'Sam Lee' }, /^The name must be .*"Sam Lee"/],
      [{ 'Your name': 'sam', To: 'backend, a/b' }, /^To, entry 2, must be/],
      [{ To: 'nobody' }, 'No agent named "nobody"'],
      [{ To: 'backend', Subject: ' ' }, /^The subject must not be empty/],
      [{ Subject: 'Hi', Message: 'x'.repeat(300_000) }, /^The text is 300000 bytes/],
    ]) {
      await fillIn(dialogOf(page), values);
      await button(page, 'Send').click();
      await expectPlain(text);
    }
    for (const [place, text] of [
      [{ agent: 'nobody' }, 'No agent named'],
      [{ agent: 'a b' }, 'The name must be'],
      [{ thread: 'none' }, 'No thread is named'],
      [{ view: 'threads', before: 'x' }, 'The page in the address'],
      [{ view: 'timeline', until: 'noon' }, 'The time must be'],
      [{ project: '/nowhere' }, 'No project is named'],
    ]) {
      await page.goto(addressOf(project, place));
      await expectPlain(text);
    }
    await panel(page, 'Start a project').waitFor();
  });
});
