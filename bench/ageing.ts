import { Readable } from 'node:stream';
import { query } from '../test/support/postgres.js';
import { startService } from '../test/support/service.js';
import { AGENTS, random } from './corpus.js';
import { call, interleave, megabytesOf, millisecondsOf, sendRate } from './load.js';
import { exportOf, RARE_WORDS } from './old-project.js';
import { progress, report, reportRatio } from './report.js';

const PATH = '/old';

/** Each size has a database of its own, so that its indexes are no larger than it needs. */
async function importProject(postgres, messages) {
  progress(`Importing ${messages} messages`);
  const DATABASE_URL = await postgres.createDatabase();
  const service = await startService({ DATABASE_URL });
  await call(
    service,
    'POST',
    'admin/import',
    {},
    { body: Readable.from(exportOf(PATH, messages)) },
  );
  // What autovacuum would have done while the project grew.
  await query(DATABASE_URL, 'VACUUM ANALYZE');
  return Object.assign(service.in(PATH), { program: service.program, messages, DATABASE_URL });
}

async function compareReads(small, medium, large) {
  const [big, middling, little] = [large, medium, small].map(({ messages }) =>
    messages.toLocaleString('en'),
  );
  const compare = (young, read) =>
    interleave(100, ...[large, young].map((project) => () => millisecondsOf(() => read(project))));
  const reads = {
    Inbox: (project) => call(project, 'GET', 'mail/inbox', { agent_name: random.pick(AGENTS) }),
    'Session start': (project) =>
      call(project, 'POST', 'session/start', { agent_name: random.pick(AGENTS) }),
    'Thread summary': (project) =>
      call(project, 'GET', `mail/thread/${1 + random.below(project.messages)}/summary`),
  };
  for (const [name, read] of Object.entries(reads))
    reportRatio(
      `${name} at ${big} messages, against ${little}`,
      '≤ 1.5×',
      await compare(small, read),
      'ms',
    );

  const words = {
    'a rare': RARE_WORDS.English,
    'a common': 'stream',
    'an absent': 'quokka',
    'a rare Chinese': RARE_WORDS.Chinese,
    'a common Chinese': '数据库',
    'an absent Chinese': '鹦鹉螺',
  };
  for (const [kind, word] of Object.entries(words)) {
    const times = await compare(medium, (project) =>
      call(project, 'GET', 'mail/search', { query: word }),
    );
    reportRatio(`Search for ${kind} word at ${big}, against ${middling}`, '≤ 4×', times, 'ms');
  }
}

async function compareWrites(small, large) {
  const peaks = [megabytesOf(large)];
  const onFreshInstance = async (method, route) => {
    progress(route);
    const service = await startService({ DATABASE_URL: large.DATABASE_URL });
    const milliseconds = await millisecondsOf(() => call(service.in(PATH), method, route));
    peaks.push(megabytesOf(service));
    await service.program.stop();
    return milliseconds;
  };

  await onFreshInstance('GET', 'admin/export');
  const replayed = (large.messages * 1000) / (await onFreshInstance('POST', 'admin/rebuild'));
  await query(large.DATABASE_URL, 'CHECKPOINT');
  const rates = await interleave(
    5,
    ...[large, small].map((project) => () => sendRate([project], 64)),
  );
  reportRatio(
    'Events rebuilt, against sends by 64 clients in the young project',
    '≥ 3×',
    [replayed, rates[1]],
    'a second',
  );
  reportRatio('Sends in the old project, against the young one', 'none', rates, 'a second');
  report(
    `Peak memory importing, exporting and rebuilding ${large.messages.toLocaleString('en')} messages`,
    '≤ 300 MB',
    `${peaks.join(', ')} MB`,
  );
}

export async function ageing(postgres, { messages }) {
  const projects = [];
  for (const share of [100, 10, 1])
    projects.push(await importProject(postgres, Math.ceil(messages / share)));
  await query(postgres.url, 'CHECKPOINT');
  await compareReads(...projects);
  await compareWrites(projects[0], projects.at(-1));
}
