import { jest } from '@jest/globals';
import { Writer } from '../../src/store/writer.js';
import { describeInProcess } from '../support/in-process.js';
import { eventually } from '../support/processes.js';

/** Gives the reactor a time-out, an offer and a wait to tell of. */
async function giveChores(project) {
  await project.post('session/start', { agent_name: 'silent', idle_timeout_seconds: 1 });
  await project.post('session/activity', { agent_name: 'api', activity: 'wakeable' });
  await project.createTask('web', 'Review', { to: 'api' });
  await project.reserve('api', 'a.ts');
  await project.reserve('web', 'a.ts', { queue: true });
}

describeInProcess('a project that stays locked, as in a long redaction', (service) => {
  it("holds up no other project's time-outs and notices", async () => {
    const locked = await service().newProject('api', 'web');
    const writer = service().app.get(Writer);
    const submit = writer.submit.bind(writer);
    let stuck = 0;
    // Only a caller's command has assumptions. The locked project is the database's first.
    jest
      .spyOn(writer, 'submit')
      .mockImplementation((id, command) =>
        id === 1 && !command.assumptions ? new Promise(() => stuck++) : submit(id, command),
      );
    await giveChores(locked);
    await eventually(() => stuck > 0);

    const other = await service().newProject('api', 'web');
    await giveChores(other);
    await eventually(async () => (await other.events('session.ended')).length === 1);
    await eventually(async () => (await other.subjects('api')).length === 2);
    expect([await locked.events('session.ended'), await locked.subjects('api')]).toEqual([[], []]);
  });
});
