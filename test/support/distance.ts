import { answerOf } from './client.js';
import { openStream } from './event-stream.js';
import { SAMPLES } from './operations.js';
import { query } from './postgres.js';
import { eventually, range, sleep } from './processes.js';
import { untilWaiting } from './service.js';

const namesOf = (count) => range(count).map((index) => `worker-${index}`);

async function startAll(project, names, details) {
  for (let from = 0; from < names.length; from += 100) {
    const some = names.slice(from, from + 100);
    await Promise.all(
      some.map((agent_name) => project.post('session/start', { agent_name, ...details })),
    );
  }
}

/** A repository's project in which `web` holds a file and `api` has urgent mail. */
async function busyProject(service) {
  const { path } = await service.newProject();
  const repo = `git.example${path}`;
  for (const agent_name of ['api', 'web'])
    await service.in(path).post('session/start', { agent_name, repo, session_id: agent_name });
  const project = Object.assign(service.in(repo), { folder: path });
  await project.reserve('web', `${path}/held.ts`);
  await project.send('web', 'api', { importance: 'urgent', thread_id: 'plan' });
  return project;
}

/** `prepare` gets a new `busyProject`, and gives the call to measure. */
const prepared = (prepare) => async (service, far) =>
  far.roundTrips(await prepare(await busyProject(service)));
const plain = (call) => prepared((project) => () => call(project));

const check = (project, input) => project.post('files/check', { paths: 'held.ts', ...input });
const startIn = (project, folder, input) => project.in(folder).post('session/start', input);

async function checkWithToken(project) {
  const bound = project.withToken((await project.post('tokens')).token);
  await check(bound);
  await sleep(1200);
  return () => check(bound);
}

const createTask = (project, input) =>
  project.post('tasks/create', { agent_name: 'web', subject: 'Work', ...input });

/** Ahead of the task that is ready stand 40 that are blocked, in each way that one can be. */
async function claimPastOthers(project) {
  await createTask(project, { to: 'web' });
  const blocks = [{ after: 1 }, { role: 'reviewer' }, { paths: 'held.ts' }];
  await Promise.all(range(39).map((index) => createTask(project, blocks[index % 3])));
  await createTask(project, { paths: '*.ts' });
  await createTask(project, { paths: ['src/', 'test/**/*.test.*'] });
  return () => project.post('tasks/claim', { agent_name: 'api' });
}

/** It leaves no queue behind, whose upkeep would slow later calls. */
async function queueUp(service, far) {
  const project = await busyProject(service);
  const count = await far.roundTrips(() => project.reserve('api', 'held.ts', { queue: true }));
  await project.release('api');
  await untilWaiting(service, 0);
  return count;
}

async function finishClaimed(project) {
  await createTask(project, { paths: 'src/' });
  await project.post('tasks/claim', { agent_name: 'api' });
  return () => project.post('tasks/finish', { agent_name: 'api', task_id: 1 });
}

async function firstBroadcast(project) {
  await startAll(project, namesOf(100));
  return () => project.send('api', '*');
}

async function checksAfterQuiet(project) {
  // The pool closes a spare connection after ten seconds.
  await sleep(11_000);
  return () => Promise.all(range(6).map(() => check(project)));
}

async function sendAmongNewWorktrees(service, far) {
  const [crowded, other] = [await busyProject(service), await busyProject(service)];
  const start = (folder, repo) => startIn(service, folder, { repo });
  let starts;
  const trips = await far.roundTrips(() => {
    starts = range(10).flatMap((index) => [
      start(`${crowded.folder}-${index}`, crowded.path),
      start(`${crowded.folder}-new-${index}`, `${crowded.path}-new`),
    ]);
    return other.send('api', 'web');
  });
  await Promise.all(starts);
  return trips;
}

async function endSilentSessions(service, far, databaseUrl) {
  const project = await service.newProject();
  const names = namesOf(100);
  await startAll(project, names, { idle_timeout_seconds: 3600 });
  await Promise.all(names.map((name) => project.reserve(name, `${name}.ts`)));
  await project.get('agents');
  const trips = await far.longestTransaction(async () => {
    await query(
      databaseUrl,
      'UPDATE agent_mail.agents SET idle_timeout_seconds = 0 WHERE idle_timeout_seconds = 3600',
    );
    await eventually(async () => (await project.reservations()).length === 0);
  });
  // One more finds them.
  return trips + 1;
}

/** What is measured, the most round trips that it may take, and how to measure them once. */
export const ROUND_TRIPS = [
  ['Check', 1, plain((p) => check(p, { agent_name: 'API' }))],
  ['Check of an absolute path', 1, plain((p) => check(p, { paths: `${p.folder}/held.ts` }))],
  ['Check with a token', 1, prepared(checkWithToken)],
  ['Inbox', 1, plain((p) => p.inbox('API', { status: 'unread', from: 'WEB' }))],
  ['The agent of a session', 1, plain((p) => p.get('agents', { session_id: 'api' }))],
  ['One agent, with its reservations', 1, plain((p) => p.get('agents/WEB'))],
  ['Changes', 1, plain((p) => p.get('changes', { agent_name: 'API' }))],
  ['Reports of changes', 1, plain((p) => p.get('changes/reports'))],
  ['Activity', 2, plain((p) => p.post('session/activity', SAMPLES.report_activity))],
  ['Report of changes', 3, plain((p) => p.post('changes/report', SAMPLES.report_changes))],
  ['Send', 2, plain((p) => p.send('api', 'web'))],
  [
    'Send in a thread, with an idempotency key',
    2,
    plain((p) => p.send('API', 'WEB', { thread_id: 'PLAN', idempotency_key: 'once' })),
  ],
  [
    'Reply',
    3,
    plain((p) => p.post('mail/reply', { sender_name: 'api', message_id: 1, body_md: 'Done.' })),
  ],
  ['Acknowledge', 3, plain((p) => p.post('mail/ack', { agent_name: 'api', message_id: 1 }))],
  ['Reserve', 3, plain((p) => p.reserve('api', 'free.ts'))],
  ['Reserve of a free file, with wait', 3, plain((p) => p.reserve('api', 'free.ts', { wait: 60 }))],
  ['Reserve that is refused', 3, plain((p) => p.tryReserve('api', 'held.ts'))],
  ['Refusals', 1, plain((p) => p.get('files/refusals', { agent_name: 'API' }))],
  ['Denial', 1, plain((p) => p.post('files/denial', SAMPLES.report_denial))],
  ['Unanswered mail', 2, plain((p) => p.get('mail/unanswered'))],
  ['Release', 3, plain((p) => p.release('web', ['held.ts', 'never-held.ts']))],
  ['Reserve that is queued', 3, queueUp],
  ['Pinned send', 2, plain((p) => p.send('api', '*', { pin: true }))],
  ['Unpin', 3, plain((p) => p.post('mail/unpin', SAMPLES.unpin_message))],
  ['Tasks', 1, plain((p) => p.get('tasks', { state: 'open' }))],
  ['New task', 2, plain((p) => createTask(p, { paths: 'src/', to: 'API', role: 'reviewer' }))],
  ['Claim', 4, prepared(claimPastOthers)],
  ['Finish', 4, prepared(finishClaimed)],
  ['Start', 3, plain((p) => startIn(p, p.folder, { repo: p.path, session_id: 'new' }))],
  ['End', 3, plain((p) => p.post('session/end', { agent_name: 'web' }))],
  ['Start in a new worktree', 5, plain((p) => startIn(p, `${p.folder}-2`, { repo: p.path }))],
  ['Start of a new project', 5, plain((p) => startIn(p, `${p.folder}-2`))],
  ['A first broadcast to 100 agents', 4, prepared(firstBroadcast)],
  ['Six checks at once after a quiet spell', 3, prepared(checksAfterQuiet)],
  ['Send while other projects start in 20 new worktrees', 2, sendAmongNewWorktrees],
  ['Ending 100 silent sessions', 4, endSilentSessions],
];

/** A project in which these many agents wait for a file. Each release lets one of them have it. */
export async function lineOf(service, count, wait = 300) {
  const project = await service.newProject('holder');
  const names = namesOf(count);
  await startAll(project, names);
  await project.reserve('holder', 'package.json');
  const hangUps = names.map(() => new AbortController());
  const turns = names.map((name, index) =>
    project.tryReserve(name, 'package.json', { wait }, { signal: hangUps[index].signal }),
  );
  await eventually(
    async () => (await project.get('files/waiters')).waiters.length === count,
    120_000,
  );
  async function leave() {
    for (const hangUp of hangUps) hangUp.abort();
    await Promise.allSettled(turns);
    await eventually(async () => (await project.get('files/waiters')).waiters.length === 0);
  }
  return { project, names, turns, leave };
}

export async function statementsOfRelease(service, far, waiters) {
  const { project, turns, leave } = await lineOf(service, waiters);
  // The holder's notice of the first waiter is no part of the release.
  await eventually(async () => (await project.inbox('holder', { peek: true })).messages.length > 0);
  const count = await far.statementsOf(async () => {
    await project.release('holder');
    answerOf(await Promise.any(turns));
  });
  await leave();
  return count;
}

export async function statementsOfSend(service, far, streamCount) {
  const project = await service.newProject('api', 'web');
  const types = (index) => (index % 2 ? { type: 'message.sent' } : {});
  const streams = await Promise.all(
    range(streamCount).map((index) => openStream(project, types(index))),
  );
  await untilWaiting(service, streamCount);
  const count = await far.statementsOf(async () => {
    await project.send('api', 'web');
    await eventually(() => streams.every(({ events }) => events.length === 1));
  });
  for (const stream of streams) stream.close();
  await untilWaiting(service, 0);
  return count;
}
