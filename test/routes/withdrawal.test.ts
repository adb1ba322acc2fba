import { eventually } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

const queue = (project, more) =>
  project.post('files/reserve', { agent_name: 'web', paths: 'a.ts', queue: true, ...more });

/** For each notice: its subject, who gets it, what brings it about, and what then makes it untrue. */
const NOTICES = [
  [
    /waits for your reservation/,
    'api',
    (project) => project.reserve('api', 'a.ts').then(() => queue(project)),
    (project) => project.release('web'),
  ],
  [
    /queued for is yours/,
    'web',
    async (project) => {
      await project.reserve('api', 'a.ts');
      await queue(project);
      await project.release('api');
    },
    (project) => project.release('web'),
  ],
  [
    /no longer queued/,
    'web',
    (project) => project.reserve('api', 'a.ts').then(() => queue(project, { ttl_seconds: 1 })),
    (project) => queue(project),
  ],
  [
    /expired/,
    'api',
    (project) => project.reserve('api', 'a.ts', { ttl_seconds: 1 }),
    (project) => project.reserve('api', 'a.ts'),
  ],
  [
    /released/,
    'api',
    async (project) => {
      const [{ id }] = await project.reserve('api', 'a.ts');
      await project.post('files/force-release', {
        agent_name: 'web',
        reservation_ids: [id],
        reason: 'Stuck',
      });
    },
    (project) => project.reserve('api', 'a.ts'),
  ],
  [
    /task is ready/,
    'web',
    (project) => project.createTask('api', 'Forms', { to: 'web' }),
    (project) => project.finish('api', 1, { state: 'cancelled' }),
  ],
  [
    /without finishing/,
    'api',
    async (project) => {
      await project.createTask('api', 'Forms');
      await project.claim('web');
      await project.post('session/end', { agent_name: 'web' });
    },
    (project) => project.claim('docs'),
  ],
  [
    /Stranded/,
    'api',
    async (project) => {
      await project.createTask('docs', 'Schema');
      await project.createTask('api', 'Forms', { after: [1] });
      await project.finish('docs', 1, { state: 'cancelled' });
    },
    (project) => project.finish('docs', 1, { state: 'open' }),
  ],
  [
    /without acknowledging/,
    'api',
    async (project) => {
      await project.send('api', 'web', { ack_required: true });
      await project.post('session/end', { agent_name: 'web' });
    },
    (project) => project.post('mail/ack', { agent_name: 'web', message_ids: [1] }),
  ],
  [
    /session ended after/,
    'web',
    async (project) => {
      await project.createTask('web', 'Forms');
      await project.claim('web');
      await project.post('session/start', { agent_name: 'web', idle_timeout_seconds: 1 });
    },
    async (project) => {
      await project.post('session/start', { agent_name: 'web', idle_timeout_seconds: 0 });
      await project.claim('web');
    },
  ],
];

describeOnBothDatabases('a notice that stops being true', (service) => {
  it.concurrent.each(NOTICES)(
    'leaves the open mail, and says so: %s',
    async (words, to, cause, undo) => {
      const project = await service().newProject('api', 'web', 'docs', 'clock');
      const find = async (name, status, subject) =>
        (await project.inbox(name, { status, peek: true })).messages.find((each) =>
          subject.test(each.subject),
        );
      await cause(project);
      await eventually(() => find(to, 'open', words));

      // Once a later one has been withdrawn, this one has been looked at too.
      await project.reserve('clock', 'tick', { ttl_seconds: 1 });
      await eventually(() => find('clock', 'all', /expired/));
      await project.reserve('clock', 'tick');
      await eventually(async () => !(await find('clock', 'open', /expired/)));
      expect(await find(to, 'open', words)).toBeDefined();

      await undo(project);
      await eventually(async () => !(await find(to, 'open', words)));
      expect(await find(to, 'all', words)).toMatchObject({ withdrawn: true });
      expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
    },
  );
});
