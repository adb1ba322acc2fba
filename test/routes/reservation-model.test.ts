import fc from 'fast-check';
import { outcomeOf } from '../support/client.js';
import { findDoubleReservations } from '../support/log-checks.js';
import { startPostgres } from '../support/postgres.js';
import { eventually, range, sleep } from '../support/processes.js';
import { startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

/** The model knows no globs: each path is just the files that it covers. */
const COVERS = {
  'src/a.ts': '1',
  'src/b.ts': '2',
  'src/*.ts': '12',
  'src/': '123',
  'src/a.md': '3',
  'docs/a.md': '4',
  '**/*.md': '34',
  'lib/a.c': '5',
};
const overlap = (a, b) => [...COVERS[a]].some((file) => COVERS[b].includes(file));
const conflict = (a, b) =>
  a.agent_name !== b.agent_name && (a.exclusive || b.exclusive) && overlap(a.path, b.path);
const AGENTS = ['a', 'b', 'c', 'd', 'e', 'f'];

const agent = fc.constantFrom(...AGENTS);
const paths = fc.uniqueArray(fc.constantFrom(...Object.keys(COVERS)), {
  minLength: 1,
  maxLength: 2,
});
const step = (route, fields, weight = 1) => ({
  weight,
  arbitrary: fc.record({ agent_name: agent, ...fields }).map((input) => [route, input]),
});
const stepsWith = (ttl_seconds, wait) =>
  fc.oneof(
    step('reserve', { paths, exclusive: fc.boolean(), ttl_seconds, wait }, 5),
    step('release', { paths }, 2),
    step('release', {}),
    step('renew', { ttl_seconds }),
    step(
      'handoff',
      { to: agent, subject: fc.constant('Yours'), paths: fc.option(paths), ttl_seconds },
      2,
    ),
  );

/** The outcome of one call, and the reservations after it. */
function predict(reservations, route, { agent_name, paths, exclusive, to }) {
  const named = reservations.filter(
    (reservation) =>
      reservation.agent_name === agent_name && (paths?.includes(reservation.path) ?? true),
  );
  const rest = reservations.filter((reservation) => !named.includes(reservation));
  if (route === 'renew') return ['200', reservations];
  if (route === 'release') return ['200', rest];
  if (to === agent_name) return ['400 invalid_request', reservations];
  if (route === 'handoff' && named.length < (paths?.length ?? 1))
    return ['409 not_holder', reservations];
  const added = to
    ? named.map((reservation) => ({ ...reservation, agent_name: to }))
    : paths.map((path) => ({ agent_name, path, exclusive }));
  if (added.some((reservation) => rest.some((other) => conflict(reservation, other))))
    return ['409 reservation_conflict', reservations];
  const isReplaced = (reservation) =>
    added.some(
      (fresh) => fresh.agent_name === reservation.agent_name && fresh.path === reservation.path,
    );
  return ['200', [...rest.filter((reservation) => !isReplaced(reservation)), ...added]];
}

function model(startInstances) {
  let instances;
  beforeAll(async () => {
    instances = await startInstances();
  });
  const call = (project, index, [route, input]) =>
    project.via(instances[index % instances.length]).tryPost(`files/${route}`, input);

  it('one call at a time, every answer is the one that the model predicts', async () => {
    const project = await instances[0].newProject(...AGENTS);
    let reservations = [];
    for (const [index, next] of fc
      .sample(stepsWith(fc.constant(3600), fc.constant(0)), 300)
      .entries()) {
      const [outcome, after] = predict(reservations, ...next);
      reservations = after;
      expect([
        next,
        outcomeOf(await call(project, index, next)),
        await project.reservations(),
      ]).toEqual([
        next,
        outcome,
        reservations.map(({ agent_name, path }) => `${agent_name} ${path}`).sort(),
      ]);
    }
  });

  it('all at once, with waits and expiries, no two agents ever hold a file', async () => {
    const project = await instances[0].newProject(...AGENTS);
    const steps = fc.sample(stepsWith(fc.constantFrom(1, 1, 2), fc.constantFrom(0, 0, 1)), 600);
    const outcomes = new Set();
    const worker = async (index) => {
      for (let next; (next = steps.pop()); await sleep(150))
        outcomes.add(outcomeOf(await call(project, index, next)));
    };
    await Promise.all(range(24).map(worker));
    await eventually(
      async () => findDoubleReservations(await project.events(), overlap).held.length === 0,
    );

    const events = await project.events();
    expect(findDoubleReservations(events, overlap).faults).toEqual([]);
    expect(
      events.filter(
        ({ type, at, data }) => type === 'reservation.expired' && at < data.reservation.expires_at,
      ),
    ).toEqual([]);
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(
        ['granted', 'renewed', 'released', 'expired', 'transferred'].map(
          (name) => `reservation.${name}`,
        ),
      ),
    );
    expect([...outcomes].filter((outcome) => outcome >= '500')).toEqual([]);
    expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
  });
}

describe('random reservations, embedded', () => model(async () => [await startService()]));

describeOnPostgres('random reservations, on two instances', () =>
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
