import { Readable } from 'node:stream';
import { startService } from '../test/support/service.js';
import { exportOf } from '../test/support/exports.js';
import { call, interleave, millisecondsOf } from './load.js';
import { reportRatio } from './report.js';

const EVERY_MS = 10_000;
const HELD_AT_ONCE = 10;

/** A reservation is granted every ten seconds, up to now, and released when ten more have been. */
function* eventsOf(count, start) {
  const timeOf = (id) => new Date(start + id * EVERY_MS);
  const reservation = (id) => ({
    id,
    agent_name: 'worker',
    path: `src/file-${id % 500}.ts`,
    exclusive: true,
    reason: null,
    created_at: timeOf(id),
    expires_at: timeOf(id + 360),
  });
  yield ['session.started', { agent_name: 'worker', resumed: false }, timeOf(0)];
  for (let id = 1; id <= count + HELD_AT_ONCE; id++) {
    const old = { reservation: reservation(id - HELD_AT_ONCE), cause: 'requested' };
    if (id > HELD_AT_ONCE) yield ['reservation.released', old, timeOf(id)];
    yield ['reservation.granted', { reservation: reservation(id) }, timeOf(id)];
  }
}

export async function history(postgres) {
  const service = await startService({ DATABASE_URL: await postgres.createDatabase() });
  async function projectWith(count) {
    const project = service.in(`/history/${count}`);
    const start = Date.now() - (count + HELD_AT_ONCE) * EVERY_MS;
    const body = Readable.from(exportOf(project.path, [...eventsOf(count, start)]));
    await call(service, 'POST', 'admin/import', {}, { body });
    const time = (share, minutes = 0) =>
      new Date(start + share * count * EVERY_MS + minutes * 60_000).toISOString();
    return { project, time };
  }
  const projects = [await projectWith(100_000), await projectWith(1000)];

  for (const [measure, route, inputOf] of [
    [
      'Reservations at a past time, with 100,000 past ones against 1,000',
      'reservations',
      (time) => ({ at: time(0.5) }),
    ],
    ['The same, of one path', 'reservations', (time) => ({ at: time(0.5), path: 'src/' })],
    ['History of the last ten minutes, likewise', 'history', (time) => ({ since: time(1, -10) })],
    [
      'History of ten minutes long ago, likewise',
      'history',
      (time) => ({ since: time(0.5), until: time(0.5, 10) }),
    ],
    ['History up to a time long ago, likewise', 'history', (time) => ({ until: time(0.5) })],
    ['History with no times, likewise', 'history', () => ({})],
  ]) {
    const reads = projects.map(
      ({ project, time }) =>
        () =>
          millisecondsOf(() => call(project, 'GET', `files/${route}`, inputOf(time))),
    );
    reportRatio(measure, '≤ 2×', await interleave(100, ...reads), 'ms');
  }
}
