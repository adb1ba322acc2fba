import fc from 'fast-check';
import { outcomeOf } from '../support/client.js';
import { findDoubleReservations, findTaskFaults } from '../support/log-checks.js';
import { COVERS, Model, overlap, ROLES } from '../support/model.js';
import { startPostgres } from '../support/postgres.js';
import { eventually, range, sleep } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

const AGENTS = ['a', 'b', 'c', 'd', 'e', 'f'];

const sometimes = (arbitrary) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);
const agent = fc.constantFrom(...AGENTS);
const paths = fc.uniqueArray(fc.constantFrom(...Object.keys(COVERS)), {
  minLength: 1,
  maxLength: 2,
});
const taskId = fc.integer({ min: 1, max: 12 });
const subject = fc.constant('Yours');
const terms = {
  to: sometimes(agent),
  after: sometimes(taskId),
  reviews: sometimes(taskId),
  exclusive: sometimes(fc.boolean()),
  importance: sometimes(fc.constant('high')),
};
const step = (route, fields, weight = 1) => ({
  weight,
  arbitrary: fc.record({ agent_name: agent, ...fields }).map((input) => [route, input]),
});
const stepsWith = (ttl_seconds, wait) =>
  fc.oneof(
    step(
      'files/reserve',
      { paths, exclusive: fc.boolean(), queue: fc.boolean(), ttl_seconds, wait },
      6,
    ),
    step('files/release', { paths }, 2),
    step('files/release', {}, 3),
    step('files/renew', { ttl_seconds }),
    step('files/handoff', { to: agent, subject, paths: fc.option(paths), ttl_seconds }, 2),
    step('tasks/create', { ...terms, subject, paths, role: sometimes(fc.constant('reviewer')) }, 2),
    step(
      'tasks/update',
      {
        ...terms,
        task_id: taskId,
        force: fc.constantFrom(true, true, false),
        paths: sometimes(paths),
      },
      2,
    ),
    step('tasks/claim', { task_id: sometimes(taskId), wait }, 4),
    step(
      'tasks/finish',
      {
        task_id: taskId,
        state: fc.constantFrom('done', 'done', 'done', 'done', 'failed', 'cancelled', 'open'),
        verdict: fc.constantFrom('approve', 'request_changes'),
      },
      5,
    ),
    step('session/end', {}),
  );

async function stateOf(project) {
  const [reservations, { waiters }, { tasks }] = await Promise.all([
    project.reservations(),
    project.get('files/waiters'),
    project.get('tasks', { limit: 200 }),
  ]);
  return {
    reservations,
    queue: waiters.map(({ agent_name }) => agent_name),
    tasks: tasks.map(
      ({ state, agent_name, waits_for = [] }) =>
        `${state} ${agent_name} ${waits_for.flatMap(({ task_id }) => task_id ?? [])}`,
    ),
  };
}

/** A finish is mostly its claimer's, a verdict mostly a review's, a named claim mostly of a review, and that mostly of work that is done, or few would get through. */
function aimed([route, input], tasks, index) {
  const pick = (state, drawn) => {
    const some = tasks.filter((task) => task.state === state);
    return index % 4 ? some[drawn % some.length] : undefined;
  };
  const review = tasks.findLast((task) => task.reviews && task.state === 'open');
  if (route === 'tasks/claim' && input.task_id && review && index % 4)
    return [route, { ...input, task_id: review.id }];
  if (route !== 'tasks/finish')
    return [
      route,
      input.reviews
        ? { ...input, reviews: pick('done', input.reviews)?.id ?? input.reviews }
        : input,
    ];
  const task = pick('claimed', input.task_id);
  const verdict =
    (task?.reviews && input.state === 'done') || index % 15 === 0 ? input.verdict : undefined;
  return [
    route,
    { ...input, verdict, ...(task && { task_id: task.id, agent_name: task.agent_name }) },
  ];
}

function model(startInstances) {
  let instances;
  beforeAll(async () => {
    instances = await startInstances();
  });
  const call = (project, index, [route, input]) =>
    project.via(instances[index % instances.length]).tryPost(route, input);

  async function newProject() {
    const project = await instances[0].newProject();
    for (const agent_name of AGENTS)
      await project.post('session/start', { agent_name, roles: ROLES[agent_name] });
    return project;
  }

  it('one call at a time, every answer is the one that the model predicts', async () => {
    const project = await newProject();
    const seen = new Set();
    let now = new Model();
    for (const [index, drawn] of fc
      .sample(stepsWith(fc.constant(3600), fc.constant(0)), 800)
      .entries()) {
      const next = aimed(drawn, now.tasks, index);
      const [outcome, after] = now.after(...next);
      if (after.isUnpredictable) continue;
      now = after;
      const answer = await call(project, index, next);
      const claimed =
        next[0] === 'tasks/claim' && answer.body.task && ` task ${answer.body.task.id}`;
      const told = outcomeOf(answer) + (answer.body.queued ? ' queued' : claimed || '');
      // The queue is served just after the call.
      await eventually(
        async () => JSON.stringify(await stateOf(project)) === JSON.stringify(now.state),
      ).catch(() => {});
      expect([next, told, await stateOf(project)]).toEqual([next, outcome, now.state]);
      seen.add(told.replace(/ \d+$/, '')).add(`${told} ${next[1].verdict ?? next[0]}`);
    }
    const rare = ['queued', 'task', 'tasks/update', 'approve', 'request_changes'];
    expect(
      ['409 task_unavailable', ...rare.map((each) => `200 ${each}`)].filter(
        (each) => !seen.has(each),
      ),
    ).toEqual([]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  }, 480_000);

  it('all at once, with waits and expiries, no file or task is ever with two agents', async () => {
    const project = await newProject();
    const steps = fc.sample(stepsWith(fc.constantFrom(1, 1, 2), fc.constantFrom(0, 0, 1)), 1000);
    const [outcomes, known] = [new Set(), new Map()];
    const worker = async (index) => {
      for (let next; (next = steps.pop()); await sleep(150)) {
        const answer = await call(project, index, aimed(next, [...known.values()], steps.length));
        if (answer.body.task) known.set(answer.body.task.id, answer.body.task);
        outcomes.add(outcomeOf(answer));
      }
    };
    await Promise.all(range(24).map(worker));
    for (const agent_name of AGENTS) await project.post('session/end', { agent_name });
    expect((await project.get('tasks', { state: 'claimed' })).tasks).toEqual([]);
    await eventually(
      async () => findDoubleReservations(await project.events(), overlap).held.length === 0,
    );

    const events = await project.events();
    expect(findDoubleReservations(events, overlap).faults).toEqual([]);
    expect(findTaskFaults(events)).toEqual([]);
    expect(
      events.filter(
        ({ type, at, data }) => type === 'reservation.expired' && at < data.reservation.expires_at,
      ),
    ).toEqual([]);
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(
        ['granted', 'renewed', 'released', 'expired', 'transferred']
          .map((name) => `reservation.${name}`)
          .concat('task.claimed', 'task.finished', 'task.reopened', 'task.updated'),
      ),
    );
    expect([...outcomes].filter((outcome) => outcome >= '500')).toEqual([]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
}

describe('random calls, embedded', () => model(async () => [await startService()]));

describeOnPostgres('random calls, on two instances', () =>
  model(async () => {
    const { url } = await startPostgres();
    return Promise.all(range(2).map(() => startService({ DATABASE_URL: url })));
  }),
);

it('the check of the log finds a file granted twice', () => {
  const granted = (id, agent_name, path) => ({
    seq: id,
    type: 'reservation.granted',
    data: { reservation: { id, agent_name, path, exclusive: id === 1 } },
  });
  expect(
    findDoubleReservations([granted(1, 'a', 'src/'), granted(2, 'b', '**/*.md')]).faults,
  ).toHaveLength(1);
});

it('the check of the log finds a task that is claimed twice, or lost', () => {
  const claimed = (agent_name) => ({ type: 'task.claimed', data: { task_id: 1, agent_name } });
  const created = { type: 'task.created', data: { id: 1, after: [] } };
  const ended = { type: 'session.ended', data: { agent_name: 'b' } };
  expect(findTaskFaults([created, claimed('a'), claimed('b'), ended])).toEqual([
    expect.stringContaining('while claimed'),
    expect.stringContaining('lost with b'),
  ]);
});
