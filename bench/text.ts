import { LIMITS } from '../src/core/limits.js';
import { randomShape, SHAPES, textOf } from '../test/support/hostile-text.js';
import { range } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { prose, random } from './corpus.js';
import { interleave, millisecondsOf } from './load.js';
import { progress, reportRatio } from './report.js';

const RANDOM_SHAPES = 100;
const FINALISTS = 8;

/** The time to send the largest body, summarise its thread, and find it with a snippet. */
async function costOf(service, body_md) {
  const project = await service.newProject('api');
  return millisecondsOf(async () => {
    const { id } = await project.send('api', 'api', { subject: 'Needle', body_md });
    await project.get(`mail/thread/${id}/summary`);
    await project.get('mail/search', { query: 'needle' });
  });
}

export async function text(postgres) {
  const shapes = [
    ...Object.entries(SHAPES),
    ...range(RANDOM_SHAPES)
      .map(() => randomShape(random))
      .map((shape) => [JSON.stringify(shape), shape]),
  ];
  for (const [database, settings] of [
    ['PostgreSQL', { DATABASE_URL: postgres.url }],
    ['the embedded database', {}],
  ]) {
    const service = await startService(settings);
    const measure = (shape) => () => costOf(service, textOf(shape, LIMITS.bodyBytes, random));
    const firstTries = [];
    for (const [name, shape] of shapes)
      firstTries.push({ name, shape, cost: await measure(shape)() });

    const finalists = firstTries.sort((a, b) => b.cost - a.cost).slice(0, FINALISTS);
    const [plain, ...costs] = await interleave(
      5,
      () => costOf(service, prose(LIMITS.bodyBytes)),
      ...finalists.map(({ shape }) => measure(shape)),
    );
    for (const [index, { name }] of finalists.entries())
      progress(`${name}: ${(costs[index] / plain).toFixed(1)}×`);
    const worst = Math.max(...costs);
    reportRatio(
      `The costliest 256 KiB body (${finalists[costs.indexOf(worst)].name}) against prose, on ${database}`,
      '≤ 5×',
      [worst, plain],
      'ms',
    );
    await service.program.stop();
  }
}
