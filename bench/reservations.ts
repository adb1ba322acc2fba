import { range } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { call, interleave, millisecondsOf } from './load.js';
import { reportRatio } from './report.js';

export async function reservations(postgres) {
  const service = await startService({ DATABASE_URL: await postgres.createDatabase() });

  async function reserveAndReleaseAmong(count, pathOf) {
    const project = await service.newProject('holder', 'worker');
    const held = range(count).map(pathOf);
    while (held.length > 0) await project.reserve('holder', held.splice(0, 500));
    let turn = 0;
    return () =>
      millisecondsOf(async () => {
        const input = { agent_name: 'worker', paths: [`src/feature-${turn++}/index.ts`] };
        await call(project, 'POST', 'files/reserve', input);
        await call(project, 'POST', 'files/release', input);
      });
  }

  for (const [measure, target, pathOf] of [
    [
      'Reserve and release among 10,000 unrelated reservations, against among 10',
      '≤ 1.5×',
      (index) => `src/module-${index}/*.ts`,
    ],
    [
      'The same, when they begin with `**/` and end in a file name',
      '≤ 1.5×',
      (index) => `**/module-${index}.ts`,
    ],
    [
      'The same, when they begin with `**/` and end in `/*.ts`',
      '≤ 1.5×',
      (index) => `**/module-${index}/*.ts`,
    ],
    [
      'The same, when they are like `src/**/name/**`',
      '≤ 1.5×',
      (index) => `src/**/module-${index}/**`,
    ],
  ]) {
    reportRatio(
      measure,
      target,
      await interleave(
        200,
        await reserveAndReleaseAmong(10_000, pathOf),
        await reserveAndReleaseAmong(10, pathOf),
      ),
      'ms',
    );
  }
}
