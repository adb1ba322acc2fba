import fc from 'fast-check';
import { coveringKeys } from '../../src/files/patterns/covering-keys.js';
import { commonPath } from '../../src/files/patterns/overlap.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { makeOffers } from '../../src/tasks/offering/offers.rules.js';

const at = (seconds) => new Date(seconds * 1000).toISOString();
const task = (id, more) => ({
  id,
  to: null,
  role: more?.to ? null : 'reviewer',
  updated_at: at(0),
  passed_over: [],
  ...more,
});
const worker = (name, activity = 'wakeable', more = {}) => ({
  name,
  roles: ['reviewer'],
  activity,
  has_claim: false,
  ...more,
});
const offer = (task_id, agent_name, kind = 'idle') => ({
  task_id,
  agent_name,
  kind,
  offered_at: at(10),
});
const told = (ready, workers, offers = [], seconds = 20) =>
  makeOffers({ ready, workers, offers, now: at(seconds) }).fresh.map(
    ({ task_id, agent_name }) => `${task_id} ${agent_name}`,
  );

describe("a role's task", () => {
  it('goes to one free agent each, one that can be woken first', () => {
    const workers = [
      worker('busy', 'working'),
      worker('owing', 'wakeable', { has_claim: true }),
      worker('curl', null),
      worker('idle'),
    ];
    expect(told([task(1), task(2), task(3)], workers)).toEqual(['1 idle', '2 curl']);
  });

  it('goes to another after a minute, or at once if it was given back', () => {
    const workers = [worker('a'), worker('b')];
    expect(told([task(1)], workers, [offer(1, 'a')], 69)).toEqual([]);
    expect(told([task(1)], workers, [offer(1, 'a')], 70)).toEqual(['1 b']);
    expect(told([task(1, { passed_over: ['a'] })], workers)).toEqual(['1 b']);
    expect(told([task(1)], workers, [offer(1, 'a'), offer(1, 'b')], 9000)).toEqual([]);
  });

  it('goes after a minute to an agent that passed over another, if it came since', () => {
    const ready = [task(1), task(2), task(3, { updated_at: at(15) })];
    expect(told(ready, [worker('a')], [offer(1, 'a')], 69)).toEqual([]);
    expect(told(ready, [worker('a')], [offer(1, 'a')], 70)).toEqual(['3 a']);
  });

  it('is offered anew once it has been reopened', () => {
    expect(told([task(1, { updated_at: at(15) })], [worker('a')], [offer(1, 'a')])).toEqual([
      '1 a',
    ]);
  });
});

describe('a task by name', () => {
  const named = task(1, { to: 'a' });

  it('is told during a turn, and again if the turn ends without its claim', () => {
    expect(told([named], [worker('a', 'working')])).toEqual(['1 a']);
    expect(told([named], [worker('a', 'working')], [offer(1, 'a', 'working')])).toEqual([]);
    expect(told([named], [worker('a')], [offer(1, 'a', 'working')])).toEqual(['1 a']);
  });

  it('waits while its agent works on another, or has yet to take up one that is as old', () => {
    expect(told([named], [worker('a', 'working', { has_claim: true })])).toEqual([]);
    const later = [task(2, { to: 'a' }), task(3, { to: 'a', updated_at: at(15) })];
    expect(told([named, ...later], [worker('a')], [offer(1, 'a')])).toEqual(['3 a']);
  });
});

it('a task is passed over by its covering keys only for a reservation that overlaps it', () => {
  const name = fc.constantFrom(
    'a',
    'B',
    'b',
    'a.ts',
    '*',
    '**',
    '*.d',
    'Makefile',
    '[a-c]',
    '{a,b}',
    '.x',
  );
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  let covered = 0;
  fc.assert(
    fc.property(
      path,
      fc.constantFrom('', '/', '/**'),
      path,
      fc.constantFrom('/', '/', 'x/'),
      (above, end, below, joint) => {
        const [held, wanted] = [parsePattern(above + end), parsePattern(above + joint + below)];
        if (!coveringKeys([wanted]).includes(held.key)) return;
        covered++;
        expect(commonPath(wanted, held)).toBeDefined();
      },
    ),
    { numRuns: 2000 },
  );
  expect(covered).toBeGreaterThan(500);
});
