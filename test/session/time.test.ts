import { isWorking } from '../../src/cli/session/session.state.js';
import { after, hooked, MINUTE, started } from './states.js';

const HOUR = 60 * MINUTE;
const registered = { type: 'process-registered', kind: 'watcher', pid: 2 };
/** The watcher registers three times a minute. */
const awake = (from, minutes) =>
  Array.from({ length: 3 * minutes }, (_, at) => [from + (at * MINUTE) / 3, registered]);

test.each([
  ['a night', 32 * HOUR],
  ['a clock that is set back', 23 * HOUR],
])('%s neither ends a turn nor keeps it going', (_what, then) => {
  const before = [24 * HOUR, started('ann'), hooked('prompt'), awake(24 * HOUR, 1)];
  const isWorkingAfter = (minutes) =>
    isWorking(after([before, awake(then, minutes)]), then + minutes * MINUTE);
  expect([1, 4, 6].map(isWorkingAfter)).toEqual([true, true, false]);
});

const [before, done] = ['beforeTool', 'afterTool'].map(
  (moment) => (tool) => hooked(moment, { tool }),
);

test.each([
  ['one with a hook before it', [20_000, before('other'), 21_000, done('other')], [20_000]],
  ['one without', [30_000, done('other')], [10_000]],
  ['one that ends just after another', [30_000, done('read'), 30_100, done('other')], [25_100]],
  [
    'a command beside a read',
    [11_000, before('shell'), 30_000, done('read'), done('shell')],
    [11_000],
  ],
  ['one during which the clock was set back', [before('shell'), 6000, done('shell')], [1000]],
  ['an edit whose hooks were slow', [20_000, before('edit'), 40_000, done('edit')], [20_000]],
  ['one that only reads', [30_000, done('read')], []],
])('the time in which a tool could write is known for %s', (_what, events, froms) => {
  const { toolRuns } = after([started('ann'), 10_000, hooked('prompt'), events]);
  expect(toolRuns.map(({ from }) => from)).toEqual(froms);
});

const checked = (edit) => [before('edit'), { type: 'edit-checked', edit }];
const edited = (edit) => hooked('afterTool', { tool: 'edit', edit });

test.each([
  ['allowed it', [checked('a'), edited('a')], [true]],
  ['was ended on the way', [before('edit'), edited('a')], [false]],
  ['never ran', [edited('a')], [false]],
  [
    'was ended beside one that allowed',
    [before('edit'), checked('b'), edited('a'), edited('b')],
    [false, true],
  ],
  ['allowed only the one before', [checked('a'), edited('a'), edited('a')], [true, false]],
  [
    'allowed one that the last turn did not make',
    [checked('a'), hooked('prompt'), edited('a')],
    [false],
  ],
  ['ran in two installs', [checked('a'), checked('a'), edited('a'), edited('a')], [true, true]],
])('it is known whether an edit was checked if its hook %s', (_what, events, expected) => {
  const { toolRuns } = after([started('ann'), hooked('prompt'), events]);
  expect(toolRuns.map(({ wasChecked = false }) => wasChecked)).toEqual(expected);
});

test("a subagent's command that was interrupted does not keep later turns going for ever", () => {
  const command = [started('ann'), hooked('beforeTool', { tool: 'shell', subagent: 'helper' })];
  const isWorkingAfter = (hours) =>
    isWorking(after([command, hours * HOUR, hooked('prompt')]), hours * HOUR + 10 * MINUTE);
  expect([1, 3].map(isWorkingAfter)).toEqual([true, false]);
});
