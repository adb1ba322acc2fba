import { cleanEnv, eventually, freePort, launch, range, sleep } from '../test/support/processes.js';
import { startService, untilWaiting } from '../test/support/service.js';
import { AGENTS, randomMail } from './corpus.js';
import { call, flood, interleave, megabytesOf, millisecondsOf, sendRate } from './load.js';
import { report, reportRatio } from './report.js';

const ROUNDS = 7;

async function startBaseline(databaseUrl) {
  const port = await freePort();
  const env = cleanEnv({ TSX_TSCONFIG_PATH: 'bench/tsconfig.json' });
  const program = launch(
    process.execPath,
    ['--import', 'tsx', 'bench/baseline.ts', port, databaseUrl],
    { env },
  );
  await eventually(() => {
    if (program.ended) throw new Error(program.output);
    return program.stdout.includes('listening');
  });
  return { url: `http://127.0.0.1:${port}`, path: '/baseline' };
}

export async function sends(postgres) {
  const baseline = await startBaseline(await postgres.createDatabase());
  const service = await startService({ DATABASE_URL: await postgres.createDatabase() });
  const projects = await Promise.all(range(16).map(() => service.newProject(...AGENTS)));
  for (const [measure, target, clients, projectCount] of [
    ['Sends, 64 clients in one project, against the baseline', '≥ 1.1×', 64, 1],
    ['The same, 64 clients over 16 projects', '≥ 0.8×', 64, 16],
    ['The same, one client', '≥ 0.6×', 1, 1],
  ]) {
    const rates = await interleave(
      ROUNDS,
      () => sendRate(projects.slice(0, projectCount), clients),
      () => sendRate([baseline], clients),
    );
    reportRatio(measure, target, rates, 'a second');
  }
  report('Peak memory of an instance under these floods', '≤ 300 MB', `${megabytesOf(service)} MB`);
}

async function sendsAmongWaiters(service) {
  const sleepers = range(1000).map((index) => `sleeper-${index}`);
  const project = await service.newProject(...AGENTS, ...sleepers);
  const amongWaiters = async () => {
    const hangUps = sleepers.map((agent_name) => {
      const hangUp = new AbortController();
      call(project, 'GET', 'mail/inbox', { agent_name, wait: 300 }, hangUp).catch(() => {});
      return hangUp;
    });
    await untilWaiting(service, 1000);
    await sleep(1500);
    const rate = await sendRate([project], 64);
    for (const hangUp of hangUps) hangUp.abort();
    await untilWaiting(service, 0);
    return rate;
  };
  reportRatio(
    'Sends with 1,000 other agents waiting, against none',
    '≥ 0.9×',
    await interleave(ROUNDS, amongWaiters, () => sendRate([project], 64)),
    'a second',
  );
}

async function wakeUp(service, other) {
  const project = await service.newProject(...AGENTS);
  let after_id = 0;
  const sendToWaiter = () =>
    call(project, 'POST', 'mail/send', { ...randomMail(), to: AGENTS.slice(0, 2) }).then(
      () => after_id++,
    );
  const untilAnswered = async () => {
    const answered = call(project.via(other), 'GET', 'mail/inbox', {
      agent_name: AGENTS[0],
      after_id,
      wait: 60,
    });
    await sleep(15);
    let sent;
    const milliseconds = await millisecondsOf(() => ((sent = sendToWaiter()), answered));
    await sent;
    return milliseconds;
  };
  const quiet = await service.newProject(...AGENTS);
  const sendAlone = () =>
    sleep(15).then(() => millisecondsOf(() => call(quiet, 'POST', 'mail/send', randomMail())));
  reportRatio(
    "From a send's start to a waiter's answer on another instance, against the send alone",
    '≤ 2×',
    await interleave(500, untilAnswered, sendAlone),
    'ms',
  );
}

async function quietRead(service) {
  const [busy, quiet] = [await service.newProject(...AGENTS), await service.newProject(...AGENTS)];
  await Promise.all(range(50).map(() => call(quiet, 'POST', 'mail/send', randomMail())));
  let isOver = false;
  const flooding = flood([busy], 64, () => isOver);
  const times = await interleave(
    300,
    () => millisecondsOf(() => call(quiet, 'GET', 'mail/inbox', { agent_name: AGENTS[0] })),
    () => millisecondsOf(() => call(service, 'GET', 'health')),
  );
  isOver = true;
  await flooding;
  reportRatio(
    "A quiet project's inbox while another is flooded, against the health route",
    '≤ 2×',
    times,
    'ms',
  );
}

export async function waiting(postgres) {
  const DATABASE_URL = await postgres.createDatabase();
  const [service, other] = await Promise.all(range(2).map(() => startService({ DATABASE_URL })));
  await sendsAmongWaiters(service);
  await wakeUp(service, other);
  await quietRead(service);
}
