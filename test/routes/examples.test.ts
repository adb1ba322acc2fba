import { Workbench } from '../cli/workbench.js';
import { cleanEnv, run } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeWith } from '../support/suites.js';

describeWith(['jq'], 'the examples', () => {
  let service;
  beforeAll(async () => {
    service = await startService();
  });

  async function linesOf(name) {
    const { home, bin } = new Workbench(service.url);
    const env = cleanEnv({
      HOME: home,
      PATH: `${bin}:${process.env.PATH}`,
      AGENT_MAIL_URL: service.url,
      AGENT_MAIL_PROJECT: `/examples/${name}`,
    });
    const { code, stdout, stderr } = await run(`examples/${name}.sh`, [], { env });
    expect([code, stderr]).toEqual([0, '']);
    return stdout.trim().split('\n').sort();
  }

  it('hand off with nobody in between', async () => {
    expect(await linesOf('handoff')).toEqual([
      'builder handed off src/auth/',
      'bystander got src/auth/login.ts afterwards',
      'tester holds src/auth/',
    ]);
    const events = await service.in('/examples/handoff').events();
    expect(events.flatMap(({ data }) => data.reservation?.agent_name ?? [])).toEqual([
      'builder',
      'tester',
      'tester',
      'bystander',
    ]);
  });

  it("get every task merged, a killed worker's too", async () => {
    expect(await linesOf('parallel-work')).toEqual([
      'Add search to api/: done',
      'Add search to docs/: done',
      'Add search to web/: done',
      'On main: Search in api/',
      'On main: Search in docs/',
      'On main: Search in web/',
      'doomed ended without finishing: Add search to api/',
    ]);
  });

  it('go round once with changes requested', async () => {
    expect(await linesOf('review-request')).toEqual([
      '1111111: request_changes',
      '2222222: approve',
      'Release builds on 2222222',
      'reviewer asked: Close the handle.',
    ]);
  });
});
