import { LIMITS } from '../src/protocol/limits.js';
import { answerOf, outcomeOf } from '../test/support/client.js';
import { SHAPES, textOf } from '../test/support/hostile-text.js';
import { range, sleep } from '../test/support/processes.js';
import { SMALL_HEAP, startService } from '../test/support/service.js';
import { random } from './corpus.js';
import { megabytesOf, millisecondsOf } from './load.js';
import { progress, report } from './report.js';

const REASON = '文'.repeat(LIMITS.lineCharacters);
const FLOOD = 200;

async function reserveAll(project, ttl_seconds = 3600) {
  const paths = range(LIMITS.liveReservations).map((index) => `src/module-${index}/index.ts`);
  while (paths.length > 0)
    await project.reserve('api', paths.splice(0, 1000), { reason: REASON, ttl_seconds });
}

/** Seconds that the call took, and the longest that another agent's send waited meanwhile. */
async function beside(project, title, call) {
  let [isOver, longest] = [false, 0];
  const bystander = (async () => {
    for (; !isOver; await sleep(200))
      longest = Math.max(longest, await millisecondsOf(() => project.trySend('other', 'other')));
  })();
  const milliseconds = await millisecondsOf(call).finally(() => (isOver = true));
  await bystander;
  const figures = `${title} ${(milliseconds / 1000).toFixed(0)} s (${(longest / 1000).toFixed(1)} s)`;
  progress(figures);
  return figures;
}

async function mostReservations(service) {
  const project = await service.newProject('api', 'web', 'other');
  const post = (title, route, input) => beside(project, title, () => project.post(route, input));
  await reserveAll(project);
  const overLimit = await project.tryReserve('api', 'one-more.ts');
  if (outcomeOf(overLimit) !== '400 invalid_request') throw new Error(overLimit.text);
  const figures = [
    await post('check', 'files/check', { paths: '.' }),
    await post('renew', 'files/renew', { agent_name: 'api' }),
    await post('hand off', 'files/handoff', { agent_name: 'api', to: 'web', subject: 'Yours' }),
    await post('release', 'files/release', { agent_name: 'web' }),
  ];
  await reserveAll(project);
  figures.push(await post('end', 'session/end', { agent_name: 'api' }));
  if ((await project.reservations()).length > 0) throw new Error('Reservations are left.');
  return figures.join(', ');
}

async function largestBodies(service) {
  const project = await service.newProject('api');
  const body_md = textOf(SHAPES['one Chinese character'], LIMITS.bodyBytes, random);
  const answers = await Promise.all(
    range(FLOOD).map(() => project.trySend('api', 'api', { body_md })),
  );
  const sent = answers.filter(({ status }) => status !== 503).map(answerOf);
  return `${sent.length} sent, ${FLOOD - sent.length} told to try again`;
}

export async function limits(postgres) {
  for (const [database, settings] of [
    ['PostgreSQL', { DATABASE_URL: postgres.url }],
    ['the embedded database', {}],
  ]) {
    for (const [measure, work] of [
      [`${FLOOD} of the largest Chinese bodies at once`, largestBodies],
      ['50,000 reservations with the longest reasons', mostReservations],
    ]) {
      const service = await startService(settings, SMALL_HEAP);
      const figures = await work(service);
      report(
        `Peak memory with a 512 MB heap: ${measure}, on ${database}`,
        'answers',
        `${megabytesOf(service)} MB`,
        figures,
      );
      await service.program.stop();
    }
  }
}
