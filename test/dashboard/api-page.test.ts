import { button, describeDashboard, expectTexts } from './dashboard.js';

describeDashboard(
  '/docs',
  (suite) => {
    test("the guide's calls, and each other kind of input, work as they are filled in", async () => {
      const { service } = suite;
      const page = await suite.open(
        service,
        {},
        { extraHTTPHeaders: { authorization: 'Bearer admin' } },
      );
      await page.goto(`${service.url}/docs/`);
      await expectTexts(page.locator('.opblock-summary').first(), [
        /session\/start Start a session/,
      ]);
      const sent = {};
      const others = page.locator('.opblock:is([id$=list_tasks], [id$=import_project], [id$=mcp])');
      const guide = await page.locator('.opblock-tag-section').first().locator('.opblock').all();
      for (const block of [...guide, ...(await others.all())]) {
        const id = (await block.getAttribute('id')).split('-').at(-1);
        await block.locator('.opblock-summary-control').click();
        await button(block, 'Try it out').click();
        const answered = page.waitForResponse(
          (response) => response.request().resourceType() === 'fetch',
        );
        await button(block, 'Execute').click();
        const response = await answered;
        expect([id, response.status()]).toEqual([id, 200]);
        sent[id] = response.request();
        await block.locator('.opblock-summary-control').click();
      }
      expect(Object.keys(sent)).toHaveLength(16);
      expect(sent.start_session.postDataJSON()).toEqual({
        project_path: '/path/to/project',
        agent_name: 'agent-1',
      });
      const everything = Object.values(sent).map(
        (request) => `${request.url()} ${request.postData()}`,
      );
      expect(
        everything.filter((text) => /"string"|=string|wait[="]|idempotency/.test(text)),
      ).toEqual([]);
    }, 180_000);
  },
  { ADMIN_TOKEN: 'admin' },
);
