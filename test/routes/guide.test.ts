import { runGuide } from '../support/guide.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases('the user guide', (service) => {
  it('runs from its first command to its last', async () => {
    const answers = await runGuide(service().url);
    expect(answers).toMatchObject([
      { project: { name: '/path/to/project', created: true }, resumed: false },
      { agents: [{ agent_name: 'agent-1', status: 'active' }] },
      { agent: { program: 'claude-code', task_description: 'Working on auth module' } },
      { message: { id: 1, to: ['agent-2'] }, warnings: [{ code: 'recipient_not_started' }] },
      { messages: [], counts: { total: 0 } },
      { message: { to: ['agent-1'], subject: 'Re: Auth module complete', thread_id: 'msg-1' } },
      { receipts: [{ agent_name: 'agent-2', acked_at: expect.any(String) }] },
      { approximate: true, messages: expect.arrayContaining([expect.objectContaining({ id: 1 })]) },
      { reservations: [{ path: 'src/auth/*.ts' }, { path: 'src/config.ts' }] },
      { reservations: [{ agent_name: 'agent-1' }, { agent_name: 'agent-1' }] },
      { released: [{ path: 'src/auth/*.ts' }] },
      { message_count: 2, files_mentioned: ['src/auth/*'] },
      { status: 'ok', service: 'agent-mail' },
    ]);
  });
});
