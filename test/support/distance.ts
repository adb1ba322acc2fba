import { answerOf } from './client.js';
import { openStream } from './event-stream.js';
import { OPERATIONS, sampleProject, SAMPLES } from './operations.js';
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
  return count;
}

async function finishClaimed(project) {
  await createTask(project, { paths: 'src/' });
  await project.post('tasks/claim', { agent_name: 'api' });
  return () => project.post('tasks/finish', { agent_name: 'api', task_id: 1 });
}

/** Work that a review has sent back, which comes after a task with a result. */
async function claimWithPast(project) {
  for (const more of [{}, { after: 1, paths: 'src/', exclusive: false }, { reviews: 2 }])
    await createTask(project, more);
  for (const [name, more] of [
    ['api', {}],
    ['api', {}],
    ['web', { verdict: 'request_changes' }],
  ])
    await project.finish(name, (await project.claim(name)).id, { body_md: 'Words', ...more });
  return () => project.claim('api');
}

const claimOfNothing = (paths) =>
  prepared(async (project) => {
    await createTask(project, { paths });
    return () => project.claim('api');
  });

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
      `WITH silent AS (UPDATE agent_mail.agents SET idle_timeout_seconds = 0 WHERE idle_timeout_seconds = 3600 RETURNING project_id)
       UPDATE agent_mail.projects SET due_at = date_trunc('milliseconds', now()) WHERE id IN (SELECT * FROM silent)`,
    );
    await eventually(async () => (await project.reservations()).length === 0);
  });
  // One more finds them.
  return trips + 1;
}

/** The most that each write may take with its sample input. One that is not here may take none. */
const OF_WRITES = {
  1: 'report_denial',
  2: 'report_activity',
  3: `heartbeat join_landing step_landing end_session send_message reply_message ack_message mark_read unpin_message reserve_files release_files
      renew_files force_release_files create_task plan_tasks report_landed report_changes drop_changes report_overwrite`,
  4: 'start_session end_landing watch_landing handoff_files claim_task finish_task update_task',
  5: 'retire_agents',
};

const everyWrite = OPERATIONS.filter(({ access }) => access === 'write').map(({ name, path }) => [
  name,
  Number(Object.keys(OF_WRITES).find((most) => OF_WRITES[most].split(/\s+/).includes(name)) ?? 0),
  async (service, far) => {
    const project = await sampleProject(service);
    return far.roundTrips(() => project.post(path, SAMPLES[name]));
  },
]);

const handOff = (input) =>
  prepared(async (project) => {
    for (const name of ['api', 'web'])
      await project.reserve(name, 'shared.ts', { exclusive: false });
    return () =>
      project.post('files/handoff', { agent_name: 'web', to: 'api', subject: 'Yours', ...input });
  });

/** What is measured, the most round trips that it may take, and how to measure them once. */
export const ROUND_TRIPS = [
  ...everyWrite,
  ['Handoff of all, some of it shared', 4, handOff({})],
  ['Handoff of a named path', 4, handOff({ paths: 'held.ts' })],
  ['Check', 1, plain((p) => check(p, { agent_name: 'API' }))],
  ['Check of an absolute path', 1, plain((p) => check(p, { paths: `${p.folder}/held.ts` }))],
  ['Check with a token', 1, prepared(checkWithToken)],
  ['Inbox', 1, plain((p) => p.inbox('API', { status: 'unread', from: 'WEB' }))],
  ['The agent of a session', 1, plain((p) => p.get('agents', { session_id: 'api' }))],
  ['One agent, with its reservations', 1, plain((p) => p.get('agents/WEB'))],
  ['Changes', 1, plain((p) => p.get('changes', { agent_name: 'API' }))],
  ['Reports of changes', 1, plain((p) => p.get('changes/reports'))],
  ['Send to an agent that has started', 2, plain((p) => p.send('api', 'web'))],
  [
    'Send in a thread, with an idempotency key',
    2,
    plain((p) => p.send('API', 'WEB', { thread_id: 'PLAN', idempotency_key: 'once' })),
  ],
  ['Reserve of a free file, with wait', 3, plain((p) => p.reserve('api', 'free.ts', { wait: 60 }))],
  ['Shared reserve', 3, plain((p) => p.reserve('api', 'free.ts', { exclusive: false }))],
  ['Reserve that is refused', 3, plain((p) => p.tryReserve('api', 'held.ts'))],
  ['Refusals', 1, plain((p) => p.get('files/refusals', { agent_name: 'API' }))],
  ['Attention', 2, plain((p) => p.get('attention'))],
  ['Unanswered mail', 2, plain((p) => p.get('mail/unanswered'))],
  ['Release', 3, plain((p) => p.release('web', ['held.ts', 'never-held.ts']))],
  ['Reserve that is queued', 3, queueUp],
  ['Pinned send', 2, plain((p) => p.send('api', '*', { pin: true }))],
  ['Tasks', 1, plain((p) => p.get('tasks', { state: 'open' }))],
  ['New task', 2, plain((p) => createTask(p, { paths: 'src/', to: 'API', role: 'reviewer' }))],
  ['Claim', 4, prepared(claimPastOthers)],
  ['Claim with earlier work', 4, prepared(claimWithPast)],
  ['Claim that finds its file held', 4, claimOfNothing('held.ts')],
  ['Claim that finds its glob held', 4, claimOfNothing('*.ts')],
  ['Finish', 4, prepared(finishClaimed)],
  ['Start', 3, plain((p) => startIn(p, p.folder, { repo: p.path, session_id: 'new' }))],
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

/** The statements of a service in which nobody has worked for a while, and whose projects have all kinds of loose ends. */
export async function statementsAtRest(service, far, projects, seconds) {
  const abandon = async () => {
    const project = await service.newProject('api', 'web');
    const bound = project.withToken((await project.post('tokens')).token);
    await createTask(bound, { role: 'reviewer' });
    await project.post('session/start', { agent_name: 'api', idle_timeout_seconds: 86_400 });
    await project.reserve('api', 'a.ts');
    await project.reserve('web', 'a.ts', { queue: true });
  };
  for (let done = 0; done < projects; done += 10) await Promise.all(range(10).map(abandon));
  await sleep(14_000);
  return (await far.record(() => sleep(seconds * 1000))).length;
}
