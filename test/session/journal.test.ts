import {
  appendFileSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import fc from 'fast-check';
import { Journal } from '../../src/cli/system/journal.js';
import { digestOf } from '../../src/cli/system/short-digest.js';
import { FUZZ_RUNS, madeOf } from '../support/fuzzing.js';
import { range, run, tempFolder } from '../support/processes.js';

let file;
let folded;
beforeEach(() => (file = join(tempFolder(), 'new', 'journal.jsonl')));

/** As another process would open it. */
const open = () => new Journal(file, [], (list, item) => (folded++, [...list, item]));
const fill = (count) => range(count).forEach((item) => open().append(item));

test('of processes that race to count, none loses a step or takes one twice', async () => {
  const script = `
    import { Journal } from ${JSON.stringify(resolve('dist/src/cli/system/journal.js'))};
    const journal = new Journal(process.argv[1], [], (list, item) => [...list, item]);
    journal.append('ready');
    while (journal.read().length < 4);
    const taken = Array.from({ length: 500 }, () => journal.decide((list) => ({ events: [list.length] })));
    console.log(JSON.stringify(taken.flatMap(({ events }) => events)));`;
  const outcomes = await Promise.all(
    range(4).map(() => run(process.execPath, ['--input-type=module', '-e', script, file])),
  );
  const expected = range(2000).map((step) => step + 4);
  expect(outcomes.flatMap(({ stdout }) => JSON.parse(stdout)).sort((a, b) => a - b)).toEqual(
    expected,
  );
  expect(open().read().slice(4)).toEqual(expected);
});

test('a decision that another has overtaken is made again', () => {
  const seen = [];
  open().decide((list) => {
    if (seen.push(list) === 1) open().append('quicker');
    return { events: [`after ${list.length}`] };
  });
  expect([seen, open().read()]).toEqual([
    [[], ['quicker']],
    ['quicker', 'after 1'],
  ]);
});

test('a reader folds only the end of a long journal', () => {
  fill(2000);
  folded = 0;
  expect(open().read()).toEqual(range(2000));
  expect(folded).toBeLessThan(200);
});

test.each([
  ['a line that was left unfinished', () => appendFileSync(file, '\n{"seq":301,"events":["长')],
  ['the zeros of a power cut', () => appendFileSync(file, Buffer.alloc(500))],
  ['a line that is no entry', () => appendFileSync(file, 'null\n7\n{}\n')],
  ['a broken snapshot', () => truncateSync(`${file}.state`, 20)],
  [
    "another release's snapshot",
    () => {
      const saved = {
        ...JSON.parse(readFileSync(`${file}.state`))[1],
        version: '0.1.0',
        state: [],
      };
      writeFileSync(`${file}.state`, JSON.stringify([digestOf(saved), saved]));
    },
  ],
])('%s loses nothing', (_, damage) => {
  fill(300);
  const earlier = open();
  earlier.read();
  damage();
  open().append('文');
  earlier.append('last');
  for (const journal of [earlier, open()])
    expect(journal.read()).toEqual([...range(300), '文', 'last']);
});

test.each([
  ['cut short', () => truncateSync(file, readFileSync(file).indexOf('{"seq":3,')), [0, 1]],
  ['deleted', () => rmSync(file), []],
  ['deleted with its folder', () => rmSync(dirname(file), { recursive: true }), []],
])(
  'a journal that is %s goes on from what is left, though it grows past its snapshot',
  (_, damage, left) => {
    fill(300);
    const earlier = open();
    earlier.read();
    expect(existsSync(`${file}.state`)).toBe(true);
    damage();
    fill(400);
    for (const journal of [earlier, open()])
      expect(journal.read()).toEqual([...left, ...range(400)]);
  },
);

test('one that cannot be written still decides', () => {
  writeFileSync(dirname(file), '');
  expect(open().decide(() => ({ events: ['lost'], answer: 42 })).answer).toBe(42);
  expect(open().read()).toEqual([]);
});

test('only its owner can read it', () => {
  fill(300);
  const modes = [dirname(file), file, `${file}.state`].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test('an entry that lacks only its line break counts once the next is written, and before it', () => {
  fill(3);
  truncateSync(file, statSync(file).size - 1);
  expect(open().read()).toEqual([0, 1]);
  open().append('next');
  expect(open().read()).toEqual([0, 1, 2, 'next']);
});

test('after any damage it holds its first events and no others, and goes on from there', () => {
  const damage = fc.record({
    suffix: fc.constantFrom('', '.state'),
    at: fc.nat(),
    removed: fc.oneof(fc.nat(2), fc.nat(5000)),
    added: fc.oneof(
      madeOf([...'019-a"[]{},:\n'], 2).map((text) => Buffer.from(text)),
      fc.uint8Array(),
    ),
  });
  fill(120);
  const sound = ['', '.state'].map((suffix) => [suffix, readFileSync(file + suffix)]);
  fc.assert(
    fc.property(fc.array(damage, { minLength: 1, maxLength: 4 }), (damages) => {
      for (const [suffix, bytes] of sound) writeFileSync(file + suffix, bytes);
      for (const { suffix, at, removed, added } of damages) {
        const bytes = readFileSync(file + suffix);
        const place = at % (bytes.length + 1);
        writeFileSync(
          file + suffix,
          Buffer.concat([bytes.subarray(0, place), added, bytes.subarray(place + removed)]),
        );
      }
      const left = open().read();
      expect(left).toEqual(range(left.length));
      // An unfinished line may be an entry that lacks only its line break.
      const isUnfinished = !readFileSync(file, 'latin1').endsWith('\n');
      const firsts = isUnfinished ? [left, range(left.length + 1)] : [left];
      open().append('next');
      expect(firsts.map((first) => [...first, 'next'])).toContainEqual(open().read());
    }),
    { numRuns: FUZZ_RUNS * 20 },
  );
});
