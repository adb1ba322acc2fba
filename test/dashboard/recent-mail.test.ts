import { Past } from '../../scripts/demo/past.js';
import { describeOnBothDatabases } from '../support/suites.js';

describeOnBothDatabases("a project's recent mail", (service) => {
  test('is filtered by thread, time and need of attention, alone and together', async () => {
    const past = new Past('/projects/recent', 40);
    past.start('backend', 'API');
    for (const [minutesAgo, thread_id, ack_required] of [
      [30, 'A', true],
      [20, 'B', true],
      [20, 'A', false],
      [10, 'A', true],
    ])
      past.at(minutesAgo).send('backend', ['backend'], 'Hello', { thread_id, ack_required });
    const project = await past.importInto(service());
    const list = async (filter) => (await project.get('mail/messages', filter)).messages;
    const ids = async (filter) => (await list(filter)).map(({ id }) => id);
    const until = (await list())[1].created_at;

    expect(await ids({ thread_id: 'a' })).toEqual([4, 3, 1]);
    expect(await ids({ until })).toEqual([3, 2, 1]);
    expect(await ids({ until: '2000-01-01T00:00:00Z' })).toEqual([]);
    expect(await ids({ until, thread_id: 'A', needs_attention: true })).toEqual([1]);
  });
});
