import { conflictsOf } from '../../src/files/conflicts/conflicts.rules.js';
import { breakCycle, findCycle } from '../../src/files/waiting/deadlock.rules.js';
import { expire } from '../../src/files/expiry/expiry.rules.js';
import {
  conflictsAfterHandoff,
  replacedReservations,
  transfer,
} from '../../src/files/handoff/handoff.rules.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { WorkBudget } from '../../src/files/patterns/work-budget.js';
import {
  forceRelease,
  reservationsNamed,
  whyNotHeld,
} from '../../src/files/releasing/releasing.rules.js';
import { grant, renew } from '../../src/files/reserving/reserving.rules.js';

const at = (time) => `2026-01-01T${time}:00.000Z`;
const NOON = at('12:00');
const patterns = (...paths) => paths.map((path) => parsePattern(path));

const reservation = (id, agent_name, path, more) => ({
  id,
  agent_name,
  path,
  exclusive: true,
  reason: null,
  created_at: at('11:00'),
  expires_at: at('13:00'),
  ...more,
});

describe('conflicts', () => {
  it.each([
    ['another agent', true, true, 1],
    ['another agent', true, false, 1],
    ['another agent', false, true, 1],
    ['another agent', false, false, 0],
    ['holder', true, true, 0],
  ])(
    'when %s claims (exclusive %s) over a reservation (exclusive %s), there are %i',
    (agent_name, exclusive, held, count) => {
      const given = [reservation(1, 'holder', 'src/*.ts', { exclusive: held })];
      expect(
        conflictsOf({ agent_name, exclusive, patterns: patterns('src/a.*') }, given),
      ).toHaveLength(count);
    },
  );

  it('given hundreds of conflicts, the list still names every path and every holder', () => {
    const given = Array.from({ length: 300 }, (_, id) =>
      reservation(id, id === 299 ? 'last' : 'first', `src/${id}.ts`),
    );
    const conflicts = conflictsOf(
      { exclusive: true, patterns: patterns('src/', 'src/7.ts') },
      given,
    );
    expect(conflicts.length).toBeLessThan(110);
    expect(conflicts.slice(-2)).toMatchObject([
      { reservation: { agent_name: 'last' } },
      { path: 'src/7.ts' },
    ]);
  });
});

describe('reserving', () => {
  const request = { agent_name: 'api', exclusive: false, reason: 'new', ttl_seconds: 600 };
  const facts = { nearby: [], liveCount: 0, now: NOON, nextId: () => 7 };

  it('given nothing, a path is granted until its TTL', () => {
    const granted = reservation(7, 'api', 'a.ts', {
      exclusive: false,
      reason: 'new',
      created_at: NOON,
      expires_at: at('12:10'),
    });
    const [pattern] = patterns('a.ts');
    expect(grant({ ...request, patterns: [pattern] }, facts)).toEqual([
      { type: 'reservation.granted', agent_name: 'api', data: { reservation: granted }, pattern },
    ]);
  });

  it("given the agent's own reservation, it keeps its id and takes the new mode, reason and expiry", () => {
    const events = grant(
      { ...request, mayShorten: true, patterns: patterns('A.ts') },
      { ...facts, nearby: [reservation(3, 'api', 'a.ts')] },
    );
    expect(events).toMatchObject([
      {
        type: 'reservation.renewed',
        data: {
          reservation: {
            id: 3,
            exclusive: false,
            reason: 'new',
            created_at: at('11:00'),
            expires_at: at('12:10'),
          },
        },
      },
    ]);
  });

  it('given a full project, a new path is refused and a held one is not', () => {
    const full = { ...facts, liveCount: 50_000, nearby: [reservation(3, 'api', 'a.ts')] };
    expect(() => grant({ ...request, patterns: patterns('b.ts') }, full)).toThrow(/limit is 50000/);
    expect(grant({ ...request, patterns: patterns('a.ts') }, full)).toHaveLength(1);
  });

  it('given a reservation, renewing counts from now', () => {
    expect(
      renew([reservation(1, 'api', 'a.ts')], { ttl_seconds: 60, mayShorten: true }, NOON)[0].data
        .reservation.expires_at,
    ).toBe(at('12:01'));
  });
});

describe('expiry', () => {
  it('given reservations due now and a millisecond later, only the first expire, with one notice', () => {
    const given = [
      reservation(1, 'api', 'a.ts', { expires_at: NOON }),
      reservation(2, 'api', 'b.ts', { expires_at: NOON }),
      reservation(3, 'api', 'c.ts', { expires_at: '2026-01-01T12:00:00.001Z' }),
    ];
    const { events, notices } = expire(given, NOON);
    expect(events.map(({ type, data }) => [type, data.reservation.id])).toEqual([
      ['reservation.expired', 1],
      ['reservation.expired', 2],
    ]);
    expect(notices).toMatchObject([
      { to: 'api', importance: 'low', body_md: expect.stringMatching(/a\.ts.*b\.ts/s) },
    ]);
  });
});

describe('releasing', () => {
  const live = [reservation(1, 'api', 'src/auth/'), reservation(2, 'web', 'ui/a.ts')];

  it.each(['src/auth', 'SRC\\auth\\', './src/auth/**'])('given a folder, %s names it', (path) => {
    expect(reservationsNamed(patterns(path), 'api', live)).toEqual({
      named: [live[0]],
      unmatched: [],
    });
  });

  it.each([
    ['src/auth/x.ts', /part of.*src\/auth\//],
    ['ui/a.ts', /web holds/],
    ['old.ts', /expired at/],
    ['free.ts', /Nobody/],
  ])('given %s is not held, the agent is told why', (path, why) => {
    const around = { live, expired: [reservation(3, 'api', 'old.ts')], budget: new WorkBudget() };
    expect(whyNotHeld(patterns(path), 'api', around)[0].detail).toMatch(why);
  });

  it('given a forced release, each other holder is told who and why', () => {
    const { events, notices } = forceRelease(live, 'web', 'api crashed');
    expect(events.map(({ data }) => data.cause)).toEqual(['forced', 'forced']);
    expect(notices).toMatchObject([
      {
        to: 'api',
        importance: 'high',
        body_md: expect.stringMatching(/web.*src\/auth.*api crashed/s),
      },
    ]);
  });
});

describe('handoff', () => {
  it('given the giver keeps a wider reservation, the receiver would conflict with it', () => {
    const [wide, narrow] = [reservation(1, 'api', 'src/'), reservation(2, 'api', 'src/a.ts')];
    expect(conflictsAfterHandoff([narrow], 'web', [wide, narrow])).toMatchObject([
      { reservation: wide },
    ]);
    expect(conflictsAfterHandoff([wide, narrow], 'web', [wide, narrow])).toEqual([]);
  });

  it('given the receiver shares the same path, it ends up with one reservation', () => {
    const [given, own] = ['api', 'web'].map((name, id) =>
      reservation(id, name, 'a.ts', { exclusive: false }),
    );
    const replaced = replacedReservations([given], 'web', [given, own]);
    expect(transfer([given], 'web', replaced, 60, NOON)).toMatchObject({
      merged: [{ type: 'reservation.released', data: { reservation: own, cause: 'merged' } }],
      moved: [
        {
          data: {
            from: 'api',
            reservation: { id: given.id, agent_name: 'web', expires_at: at('12:01') },
          },
        },
      ],
    });
  });
});

describe('deadlock', () => {
  const waiters = {
    a: { id: 1, agent_name: 'a' },
    b: { id: 3, agent_name: 'b' },
    c: { id: 2, agent_name: 'c' },
  };
  const cycleIn = (edges) =>
    findCycle(waiters.a, async ({ agent_name }) => [waiters[edges[agent_name]]]);

  it('given a cycle, its youngest waiter gives way', async () => {
    expect(breakCycle(await cycleIn({ a: 'b', b: 'c', c: 'a' }))).toEqual({
      victimId: 3,
      agents: ['b', 'c', 'a'],
    });
  });

  it("given only others' cycle, the waiter is in none", async () => {
    expect(await cycleIn({ a: 'b', b: 'c', c: 'b' })).toBeUndefined();
  });
});
