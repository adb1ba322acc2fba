import type { Client } from '../../test/support/client.js';
import { range } from '../../test/support/processes.js';

const PARTS = [
  'orders',
  'refunds',
  'search',
  'coupons',
  'invoices',
  'shipping',
  'reviews',
  'accounts',
];

/** A project with plans of five tasks, the first of which are further on. */
export async function fillPlans(service: Client, count: number): Promise<Client> {
  const project = await service.newProject('lead', 'ann', 'bob');
  for (const at of range(count)) {
    const part = `${PARTS[at % PARTS.length]} ${Math.floor(at / PARTS.length) || ''}`.trim();
    const { tasks } = await project.post('tasks/plan', {
      agent_name: 'lead',
      tasks: [
        {
          key: 'api',
          subject: `Add the ${part} API`,
          paths: [`src/${part}/`],
          exclusive: false,
          body_md: 'Follow `docs/api.md`.',
        },
        { subject: `Review the ${part} API`, reviews: 'api' },
        { key: 'page', subject: `Add the ${part} page`, after: 'api' },
        { key: 'docs', subject: `Describe ${part} in the manual`, after: 'api', role: 'writer' },
        { subject: `Release ${part}`, after: ['page', 'docs'], importance: 'high' },
      ],
    });
    const work = { branch: part.replace(' ', '-'), commit: `${at}`.padEnd(12, 'a') };
    const does = async (name: string, step: number, end: object): Promise<unknown> =>
      project.finish(name, (await project.claim(name, { task_id: tasks[step].id })).id, end);
    if (at > 3) continue;
    await does('ann', 0, at === 3 ? { state: 'failed', body_md: 'The sandbox has no key.' } : work);
    if (at === 2)
      await does('bob', 1, { verdict: 'request_changes', body_md: 'It leaks a handle.' });
    if (at > 0) continue;
    await does('bob', 1, { verdict: 'approve' });
    await project.post('tasks/landed', {
      tasks: [{ task_id: tasks[0].id, ...work }],
      landed_in: work.commit,
    });
    await project.claim('ann', { task_id: tasks[2].id });
  }
  return project;
}
