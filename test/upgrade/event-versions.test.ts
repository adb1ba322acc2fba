import { Type } from '@sinclair/typebox';
import { EventTypes } from '../../src/core/events.js';
import { Catalogue } from '../../src/store/catalogue.js';
import { answerOf } from '../support/client.js';
import { describeInProcess } from '../support/in-process.js';

it('refuses an event type that lacks the way from an earlier version', () => {
  const type = { type: 'a.b', version: 3, shape: Type.Object({}), upcasts: { 1: {} } };
  expect(() => new EventTypes([type])).toThrow('a.b has no upcast from version 2.');
});

describeInProcess('an event type with a new version', (service) => {
  const EARLIER_TASK = Type.Object({ agent_name: Type.String(), task: Type.String() });

  // Pretends that version 1 called the member `task`.
  let taskChanged;
  let released;
  beforeAll(() => {
    taskChanged = service()
      .app.get(Catalogue)
      .events.all.find(({ type }) => type === 'agent.task_changed');
    released = { version: taskChanged.version, upcasts: taskChanged.upcasts };
    const toNext = ({ agent_name, task }) => ({ agent_name, task_description: task });
    Object.assign(taskChanged, { version: 2, upcasts: { 1: { from: EARLIER_TASK, toNext } } });
  });
  afterAll(() => Object.assign(taskChanged, released));

  const importWith = (name, version, data) => {
    const events = [
      ['project.created', 1, { name, is_repo: false }],
      ['session.started', 1, { agent_name: 'api', resumed: false }],
      ['agent.task_changed', version, { agent_name: 'api', ...data }],
    ].map(([type, version, data], index) => ({
      seq: index + 1,
      type,
      version,
      at: new Date(),
      agent_name: null,
      data,
    }));
    const header = {
      format: 'agent-mail-export',
      version: 1,
      project: name,
      events: events.length,
    };
    const body = [header, ...events].map((line) => JSON.stringify(line)).join('\n');
    return service().fetch('admin/import', { method: 'POST', body });
  };

  it('is read in the new version, and exported as it was written', async () => {
    answerOf(await importWith('/work/old', 1, { task: 'Before' }));
    const project = service().in('/work/old');
    expect((await project.get('agents/api')).agent.task_description).toBe('Before');
    await project.post('session/heartbeat', { agent_name: 'api', task_description: 'After' });

    const read = (await project.events('agent.task_changed')).map(
      ({ data }) => data.task_description,
    );
    expect(read).toEqual(['Before', 'After']);
    const exported = (await project.tryGet('admin/export')).text.trim().split('\n').slice(3);
    expect(exported.map((line) => JSON.parse(line))).toMatchObject([
      { version: 1, data: { task: 'Before' } },
      { version: 2, data: { task_description: 'After' } },
    ]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });

  it.each([
    [1, { task_description: 'x' }, /at \/task:/],
    [2, { task: 'x' }, /at \/task_description:/],
  ])('is checked on import against the shape of version %i', async (version, data, why) => {
    expect((await importWith('/work/wrong', version, data)).body.detail).toMatch(why);
  });
});
