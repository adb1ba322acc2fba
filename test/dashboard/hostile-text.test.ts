import { once } from 'node:events';
import { createServer } from 'node:http';
import { reportAll } from '../../scripts/demo/reports.js';
import { eventually } from '../support/processes.js';
import { addressOf } from './chromium.js';
import { button, describeDashboard, expectTexts } from './dashboard.js';

describeDashboard('text that an agent supplies', (suite) => {
  let remote;
  let remoteUrl;
  let fetched;
  beforeAll(async () => {
    remote = createServer((request, response) => {
      fetched.push(request.url);
      response.setHeader('content-type', 'text/html');
      response.end(`<iframe src="${suite.service.url}/"></iframe>`);
    });
    await once(remote.listen(0, '127.0.0.1'), 'listening');
    remoteUrl = `http://127.0.0.1:${remote.address().port}`;
  });
  beforeEach(() => {
    fetched = [];
  });
  afterAll(() => remote.close());

  test('stays text in every view, even if the policy is not enforced', async () => {
    const markup = `"><img src=${remoteUrl.replace('//', '\\\\')} onerror=ran=1><script>ran=1</script>`;
    const shown = 'onerror=ran=1><script>ran=1<';
    const body_md = [
      markup,
      `<iframe src="${remoteUrl}/frame"></iframe><link rel="stylesheet" href="${remoteUrl}/css">`,
      `![pixel](${remoteUrl}/pixel.png) ![inline](data:image/png;base64,AAAA) ![own](/icon.svg)`,
      '[a](javascript:ran=1) [b](JaVaScRiPt&colon;ran=1) <javascript:ran=1> [c](data:text/html,x)',
      `[d](/api/projects) [e](vscode://open) [fine](${remoteUrl}/page "\\" onclick=ran=1")`,
      `- [ ] ${markup} ![task](${remoteUrl}/task.png) [f](javascript:ran=1)`,
      `\`\`\`"><script>ran=1</script>\n${markup}\n\`\`\``,
      `${'*a '.repeat(900)}deep${' a*'.repeat(900)}`,
    ].join('\n\n');
    const project = suite.service.in('/projects/<img src=x onerror=ran=1>');
    const details = { task_description: markup, program: markup, model: markup, checkout: markup };
    await project.post('session/start', { agent_name: 'backend', ...details });
    await project.post('session/start', { agent_name: 'frontend' });
    await project.reserve('backend', ['<img src=x onerror=ran=1>.ts'], { reason: markup });
    const waiting = project.reserve('frontend', ['*.ts'], { reason: markup, wait: 80 });
    const letter = { subject: markup, body_md, importance: 'urgent' };
    const { thread_id } = await project.send('backend', ['frontend'], letter);

    await project.send('backend', ['frontend'], { subject: markup, pin: true });
    await project.createTask('backend', markup, { paths: '<img src=x onerror=ran=1>.css' });
    const work = { host: markup, checkout: markup, branch: markup, paths: [markup] };
    await reportAll(project, [{ agent_name: 'backend', ...work, collisions: { [markup]: null } }]);

    const page = await suite.open(project, {}, { bypassCSP: true });
    async function expectInert(text) {
      await page.locator('main').getByText(text).first().waitFor();
      await expectTexts(page.locator('.loading'), []);
      const planted = 'main :is(img, script, iframe, link, style, [onerror], [onclick])';
      expect(await page.locator(planted).count()).toBe(0);
      expect(await page.evaluate('window.ran')).toBeUndefined();
    }
    await page.getByText('held by backend').waitFor();
    await button(page, 'Release <img src=x onerror=ran=1>.ts').click();
    await expectInert('will lose');
    for (const [place, text] of [
      [{ project: '', view: 'projects' }, '<img src=x'],
      [{ project: `/${markup}` }, shown],
      [{ agent: 'backend' }, shown],
      [{ view: 'timeline' }, shown],
      [{ view: 'tasks' }, shown],
      [{ view: 'changes' }, shown],
      [{ search: 'script' }, shown],
      [{ thread: thread_id, message: 1, match: '<script> ( \\' }, '[image: pixel]'],
      [{ thread: thread_id }, '[image: pixel]'],
    ]) {
      await page.goto(addressOf(project, place));
      await expectInert(text);
    }

    const links = await page
      .locator('main a:not([href^="?"])')
      .evaluateAll((all) => all.map(({ origin, rel }) => `${origin} ${rel}`));
    expect(new Set(links)).toEqual(new Set([`${remoteUrl} noopener noreferrer nofollow`]));
    expect(fetched).toEqual([]);
    const origins = page.sent.map((request) => new URL(request.url()).origin);
    expect(new Set(origins)).toEqual(new Set([project.url]));
    await project.release('backend');
    await waiting;
  });

  test('that would freeze the page is shown as it was typed', async () => {
    const project = await suite.service.newProject('backend');
    const thread_id = 'costly';
    await project.send('backend', 'backend', { thread_id, body_md: '> # a\nb\n'.repeat(32_000) });
    await project.send('backend', 'backend', { thread_id, body_md: '> # Cheap\nb\n'.repeat(20) });
    const page = await suite.open(project, { thread: thread_id });
    await button(page, 'Show the whole message').click();
    await eventually(
      async () => (await page.locator('.markdown pre').textContent()).length === 256_000,
    );
    expect(await page.locator('.markdown blockquote').count()).toBe(20);
  });

  test('the page allows only its own files, and cannot be framed', async () => {
    const policy = (await suite.service.fetch('/')).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);

    const page = await suite.open({ url: remoteUrl });
    const [frame] = page.mainFrame().childFrames();
    expect(page.sent.map((request) => request.url())).toContain(`${suite.service.url}/`);
    expect(frame.url()).toMatch(/^chrome-error:/);
  });
});
