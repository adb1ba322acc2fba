import { range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';

// A claim notes what was in the way of many tasks, so that the next need not look at each.
describeOnBothDatabases('many tasks behind one reservation', (service) => {
  it.each([
    ['a folder', { paths: 'held/' }, (at) => `held/${at}.ts`],
    ['a pattern', { paths: '**/*.sql' }, (at) => `db/${at}.sql`],
    ['a file', { paths: 'Makefile', files: 'Makefile' }, (at) => ['Makefile', `${at}.c`]],
  ])(
    'are passed over while %s is held, and by nobody else or for longer',
    async (_, held, pathsOf) => {
      const project = await service().newProject('lead', 'holder', 'web');
      const hold = () => project.post('files/reserve', { agent_name: 'holder', ...held });
      const next = async (name) => {
        const task = await project.claim(name);
        if (task) await project.finish('lead', task.id, { state: 'open' });
        return task?.id;
      };
      await hold();
      await Promise.all(
        range(40).map((at) => project.createTask('lead', 'Held', { paths: pathsOf(at) })),
      );
      expect([await next('web'), await next('web')]).toEqual([undefined, undefined]);
      await project.createTask('lead', 'Free', { paths: 'free.ts' });
      expect([await next('web'), await next('holder')]).toEqual([41, 1]);
      expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
      await project.release('holder');
      expect(await next('web')).toBe(1);
      await hold();
      expect(await next('web')).toBe(41);
    },
  );
});
