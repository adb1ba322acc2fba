import { createService } from '../dist/src/api/create-service.js';
import { readSettings } from '../dist/src/core/settings.js';
import { Database } from '../dist/src/store/database.js';
import { LIMITS } from '../src/protocol/limits.js';
import { Client } from '../test/support/client.js';
import { randomShape, SHAPES, textOf } from '../test/support/hostile-text.js';
import { range, tempFolder } from '../test/support/processes.js';
import { prose, random } from './corpus.js';
import { interleave, millisecondsOf } from './load.js';
import { progress, reportRatio } from './report.js';

const RANDOM_SHAPES = 100;
const FINALISTS = 8;

/** The index gathers words and files them later. Each body pays for its own, not for those before it. */
const FILE_WORDS = { text: `SELECT gin_clean_pending_list('agent_mail.search_pieces_words')` };

/** The time to send and index the largest body, summarise its thread, and find it with a snippet. */
async function costOf(service, body_md) {
  const project = await new Client(service.url).newProject('api');
  return millisecondsOf(async () => {
    const { id } = await project.send('api', 'api', { subject: 'Needle', body_md });
    await service.app.get(Database).rows(FILE_WORDS);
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
    ['PostgreSQL', { databaseUrl: postgres.url }],
    ['the embedded database', { dataDir: tempFolder() }],
  ]) {
    const service = await createService(
      readSettings({ port: '0', logLevel: 'warn', ...settings }, {}),
    );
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
    await service.stop();
  }
}
