import { Readable } from 'node:stream';
import { query } from '../test/support/postgres.js';
import { sleep } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { AGENTS, randomMail } from './corpus.js';
import { call, median, megabytesOf, millisecondsOf } from './load.js';
import { exportOf, RARE_WORDS } from './old-project.js';
import { progress, report } from './report.js';

const PATH = '/old';
const PAUSE_MS = 100;

/** The milliseconds of each send that an agent makes, ten a second, until `work` is over. */
async function sendsDuring(project, work) {
  let isOver = false;
  void work.finally(() => (isOver = true));
  const times = [];
  for (; !isOver; await sleep(PAUSE_MS))
    times.push(await millisecondsOf(() => project.tryPost('mail/send', randomMail())));
  return times;
}

export async function undoing(postgres, { messages }) {
  const settings = { DATABASE_URL: postgres.url };
  progress(`Importing ${messages} messages`);
  const importer = await startService(settings);
  const body = Readable.from(exportOf(PATH, messages));
  await call(importer, 'POST', 'admin/import', {}, { body });
  const { path: otherPath } = await importer.newProject(...AGENTS);
  await importer.program.stop();
  await query(postgres.url, 'VACUUM ANALYZE');
  await query(postgres.url, 'CHECKPOINT');

  for (const [title, route, input] of [
    ['Redacting a rare word', 'admin/redact', { text: RARE_WORDS.English, reason: 'Bench' }],
    ['Redacting a common word', 'admin/redact', { text: 'function', reason: 'Bench' }],
    ['Deleting', 'admin/delete', { confirm: PATH }],
  ]) {
    const service = await startService(settings);
    const [own, other] = [service.in(PATH), service.in(otherPath)];
    const quiet = median(await sendsDuring(other, sleep(5000)));
    const work = millisecondsOf(() => call(own, 'POST', route, input));
    const [ms, others, owns] = await Promise.all([
      work,
      sendsDuring(other, work),
      sendsDuring(own, work),
    ]);
    const redacted = (await own.events('project.redacted').catch(() => [])).at(-1);
    report(
      `${title} among ${messages.toLocaleString('en')} messages: peak memory`,
      '≤ 300 MB',
      `${megabytesOf(service)} MB`,
      [
        `${(ms / 1000).toFixed(0)} s${redacted ? ` for ${redacted.data.events} events` : ''}`,
        `another project's send ${(median(others) / quiet).toFixed(2)}× (longest ${Math.max(...others).toFixed(0)} ms)`,
        `its own longest ${(Math.max(...owns) / 1000).toFixed(1)} s`,
        `${service.program.stdout.match(/"code":"(redact|delet)ing"/g)?.length ?? 0} lines of progress`,
      ].join('; '),
    );
    await service.program.stop();
  }
}
