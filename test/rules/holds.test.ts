import { clashesOf } from '../../src/files/conflicts.rules.js';
import { breakCycle, findCycle } from '../../src/files/deadlock.rules.js';
import { expire } from '../../src/files/expiry.rules.js';
import { clashesAfterHandoff, replacedHolds, transfer } from '../../src/files/handoff.rules.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { WorkBudget } from '../../src/files/patterns/work-budget.js';
import { forceRelease, holdsNamed, whyNotHeld } from '../../src/files/releasing.rules.js';
import { grant, renew } from '../../src/files/reserving.rules.js';

const at = (time) => `2026-01-01T${time}:00.000Z`;
const NOON = at('12:00');
const patterns = (...paths) => paths.map((path) => parsePattern(path));

const hold = (id, agent_name, path, more) => ({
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
    'when %s claims (exclusive %s) over a hold (exclusive %s), there are %i',
    (agent_name, exclusive, held, count) => {
      const given = [hold(1, 'holder', 'src/*.ts', { exclusive: held })];
      expect(
        clashesOf({ agent_name, exclusive, patterns: patterns('src/a.*') }, given),
      ).toHaveLength(count);
    },
  );

  it('given hundreds of clashes, the list still names every path and every holder', () => {
    const given = Array.from({ length: 300 }, (_, id) =>
      hold(id, id === 299 ? 'last' : 'first', `src/${id}.ts`),
    );
    const clashes = clashesOf({ exclusive: true, patterns: patterns('src/', 'src/7.ts') }, given);
    expect(clashes.length).toBeLessThan(110);
    expect(clashes.slice(-2)).toMatchObject([
      { reservation: { agent_name: 'last' } },
      { path: 'src/7.ts' },
    ]);
  });
});

describe('reserving', () => {
  const request = { agent_name: 'api', exclusive: false, reason: 'new', ttl_seconds: 600 };
  const ground = { nearby: [], liveCount: 0, now: NOON, nextId: () => 7 };

  it('given nothing, a path is granted until its TTL', () => {
    const reservation = hold(7, 'api', 'a.ts', {
      exclusive: false,
      reason: 'new',
      created_at: NOON,
      expires_at: at('12:10'),
    });
    expect(grant({ ...request, patterns: patterns('a.ts') }, ground)).toEqual([
      { type: 'reservation.granted', agent_name: 'api', data: { reservation } },
    ]);
  });

  it("given the agent's own hold, it keeps its id and takes the new mode, reason and expiry", () => {
    const events = grant(
      { ...request, patterns: patterns('A.ts') },
      { ...ground, nearby: [hold(3, 'api', 'a.ts')] },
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
    const full = { ...ground, liveCount: 50_000, nearby: [hold(3, 'api', 'a.ts')] };
    expect(() => grant({ ...request, patterns: patterns('b.ts') }, full)).toThrow(/limit is 50000/);
    expect(grant({ ...request, patterns: patterns('a.ts') }, full)).toHaveLength(1);
  });

  it('given a hold, renewing counts from now', () => {
    expect(renew([hold(1, 'api', 'a.ts')], 60, NOON)[0].data.reservation.expires_at).toBe(
      at('12:01'),
    );
  });
});

describe('expiry', () => {
  it('given holds due now and a millisecond later, only the first expire, with one notice', () => {
    const given = [
      hold(1, 'api', 'a.ts', { expires_at: NOON }),
      hold(2, 'api', 'b.ts', { expires_at: NOON }),
      hold(3, 'api', 'c.ts', { expires_at: '2026-01-01T12:00:00.001Z' }),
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
  const live = [hold(1, 'api', 'src/auth/'), hold(2, 'web', 'ui/a.ts')];

  it.each(['src/auth', 'SRC\\auth\\', './src/auth/**'])('given a folder, %s names it', (path) => {
    expect(holdsNamed(patterns(path), 'api', live)).toEqual({ named: [live[0]], unmatched: [] });
  });

  it.each([
    ['src/auth/x.ts', /part of.*src\/auth\//],
    ['ui/a.ts', /web holds/],
    ['old.ts', /expired at/],
    ['free.ts', /Nobody/],
  ])('given %s is not held, the agent is told why', (path, why) => {
    const around = { live, expired: [hold(3, 'api', 'old.ts')], budget: new WorkBudget() };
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
  it('given the giver keeps a wider hold, the receiver would clash with it', () => {
    const [wide, narrow] = [hold(1, 'api', 'src/'), hold(2, 'api', 'src/a.ts')];
    expect(clashesAfterHandoff([narrow], 'web', [wide, narrow])).toMatchObject([
      { reservation: wide },
    ]);
    expect(clashesAfterHandoff([wide, narrow], 'web', [wide, narrow])).toEqual([]);
  });

  it('given the receiver shares the same path, it ends up with one hold', () => {
    const [given, own] = ['api', 'web'].map((name, id) =>
      hold(id, name, 'a.ts', { exclusive: false }),
    );
    const replaced = replacedHolds([given], 'web', [given, own]);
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
