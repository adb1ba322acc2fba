import { range } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { call, interleave, millisecondsOf } from './load.js';
import { reportRatio } from './report.js';

const ownFolder = (index) => ({ paths: [`src/module-${index}/*.ts`] });

export async function tasks(postgres) {
  const service = await startService({ DATABASE_URL: await postgres.createDatabase() });

  /** The last task is always ready. Each that is claimed is given back, so the number stays the same. */
  async function claimAmong(count, detailsOf) {
    const project = await service.newProject('lead', 'worker');
    const create = (details) =>
      call(project, 'POST', 'tasks/create', {
        agent_name: 'lead',
        subject: 'Work',
        body_md: 'Do it. '.repeat(100),
        ...details,
      });
    await create({ paths: ['held/', '**/*.sql'] });
    await project.claim('lead');
    const left = range(count - 1);
    while (left.length > 0)
      await Promise.all(left.splice(0, 100).map((index) => create(detailsOf(index))));
    await create(ownFolder(count));
    return async () => {
      let task;
      const milliseconds = await millisecondsOf(async () => (task = await project.claim('worker')));
      await project.finish('lead', task.id, { state: 'open' });
      return milliseconds;
    };
  }

  for (const [measure, detailsOf] of [
    ['A claim among 10,000 open tasks, against among 10', ownFolder],
    ['The same, when all but the last come after an unfinished task', () => ({ after: [1] })],
    ['The same, when all but the last are for another role', () => ({ role: 'reviewer' })],
    [
      'The same, when all but the last need a folder that is held',
      (index) => ({ paths: [`held/${index}.ts`] }),
    ],
    ['The same, when a pattern is held', (index) => ({ paths: [`db/${index}.sql`] })],
  ]) {
    const contenders = [await claimAmong(10_000, detailsOf), await claimAmong(10, detailsOf)];
    reportRatio(measure, '≤ 1.5×', await interleave(200, ...contenders), 'ms');
  }

  /** A start lists the agent's own work that has not landed. */
  async function startAmong(count) {
    const project = await service.newProject('lead', 'worker');
    for (const index of range(count)) {
      await call(project, 'POST', 'tasks/create', { agent_name: 'lead', subject: 'Work' });
      const { id } = await project.claim('worker');
      await project.finish('worker', id, { branch: `work-${index}` });
    }
    return () =>
      millisecondsOf(() => call(project, 'POST', 'session/start', { agent_name: 'worker' }));
  }

  reportRatio(
    'A start with 1,000 finished tasks that have not landed, against 20',
    '',
    await interleave(200, await startAmong(1000), await startAmong(20)),
    'ms',
  );
}
