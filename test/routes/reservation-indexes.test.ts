import fc from 'fast-check';
import { possibleLandmarks } from '../../src/files/patterns/landmarks.js';
import { commonPath } from '../../src/files/patterns/overlap.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { answerOf } from '../support/client.js';
import { exportOf } from '../support/exports.js';
import { seededRandom } from '../support/random.js';
import { describeOnBothDatabases } from '../support/suites.js';

const LONG = 'n'.repeat(70);
const FOLDERS = ['a', 'B', 'b', 'next.js', 'Makefile', `${LONG}1`, `${LONG}2`];
const FILES = ['f.ts', 'n\u{10ffff}.ts', 'a', 'next.js', 'makefile', `${LONG}1.ts`];

const pathsOf = (folders, lasts) =>
  fc
    .tuple(fc.array(fc.constantFrom(...folders), { maxLength: 4 }), fc.constantFrom(...lasts))
    .map(([names, last]) => [...names, last].join('/'));
const paths = pathsOf(FOLDERS, [...FILES, '*.ts', 'n*', `${LONG}*.ts`]);
const globs = pathsOf([...FOLDERS, '*', '**', '**'], [...FILES, '*.ts', '*', 'b/', '*.{ts,js}']);

/** Stretches from a millisecond to months long, by a clock that sometimes goes back. */
function randomHistory(count) {
  const { below, pick } = seededRandom(1);
  const events = [['session.started', { agent_name: 'api', resumed: false }, new Date(1.6e12)]];
  const stretches = [];
  const open = new Map();
  let now = 1.6e12;
  let lastId = 0;
  for (let turn = 0; turn < count; turn++) {
    now += below(300) === 0 ? pick([-3e6, 4e9]) : pick([0, 1, 20, 3000, 60_000]);
    const [at, kind] = [new Date(now).toISOString(), open.size < 5 ? 0 : below(3)];
    const id = kind === 0 ? ++lastId : pick([...open.keys()]);
    const before = open.get(id);
    if (before && at < before.until) before.until = at;
    const expires_at = new Date(now + pick([1000, 3_600_000, 9e9])).toISOString();
    const reservation = {
      id,
      agent_name: 'api',
      path: `${id}.ts`,
      exclusive: true,
      reason: null,
      created_at: at,
      expires_at,
    };
    if (kind === 2) open.delete(id);
    else open.set(id, stretches[stretches.push({ id, from: at, until: expires_at }) - 1]);
    const type = `reservation.${['granted', 'renewed', 'released'][kind]}`;
    events.push([type, { reservation, ...(kind === 2 && { cause: 'requested' }) }, at]);
  }
  return { events, stretches: stretches.reverse().sort((a, b) => b.id - a.id) };
}

it('a pattern that overlaps a path has landmarks that are possible for it', () => {
  let tried = 0;
  fc.assert(
    fc.property(paths, globs, (path, glob) => {
      const [asked, held] = [parsePattern(path), parsePattern(glob)];
      const possible = possibleLandmarks(asked.alternatives[0]);
      if (!possible || !held.landmarks || commonPath(asked, held) === undefined) return true;
      tried++;
      const { whole, starts } = possible;
      return (
        whole.includes(held.landmarks) || starts.some((each) => held.landmarks.startsWith(each))
      );
    }),
    { numRuns: 30_000 },
  );
  expect(tried).toBeGreaterThan(100);
});

describeOnBothDatabases('the indexes of reservations', (service) => {
  it('find every reservation that overlaps a path', async () => {
    const project = await service().newProject('api');
    const held = await project.reserve('api', fc.sample(globs, 200));
    const asked = [...fc.sample(paths, 150), ...fc.sample(globs, 50), `${'a/'.repeat(20)}f.ts`];
    for (const path of asked) {
      const { reservations } = await project.get('files/reservations', { path });
      const overlapping = held.filter(
        (each) => commonPath(parsePattern(path), parsePattern(each.path)) !== undefined,
      );
      expect([path, reservations.map((each) => each.path)]).toEqual([
        path,
        overlapping.map((each) => each.path),
      ]);
    }
  });

  it('find what was held at any time, and in any period', async () => {
    const { events, stretches } = randomHistory(3000);
    const project = service().in('/random/history');
    const body = [...exportOf(project.path, events)].join('');
    answerOf(await project.fetch('admin/import', { method: 'POST', body }));

    const { below, pick } = seededRandom(2);
    const someTime = () => {
      const { from, until } = pick(stretches);
      return new Date(Date.parse(pick([from, until])) + below(3) - 1).toISOString();
    };
    for (let turn = 0; turn < 120; turn++) {
      const at = someTime();
      const { reservations } = await project.get('files/reservations', { at });
      const held = stretches.filter(({ from, until }) => from <= at && at < until).reverse();
      expect([at, reservations.map(({ id }) => id)]).toEqual([at, held.map(({ id }) => id)]);

      const [since, until] = [at, someTime()].map((time) => (below(4) === 0 ? undefined : time));
      const limit = pick([1, 10, 200]);
      const found = await project.get('files/history', { since, until, limit });
      const within = stretches.filter((each) => !(each.until <= since || each.from > until));
      expect([since, until, found]).toMatchObject([
        since,
        until,
        { stretches: within.slice(0, limit), has_more: within.length > limit },
      ]);
    }
  });
});
