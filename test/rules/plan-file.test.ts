import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { Failure } from '../../src/cli/system/failure.js';
import { readPlan } from '../../src/cli/tasks/plan-file.js';
import { FUZZ_RUNS, madeOf } from '../support/fuzzing.js';
import { tempFolder } from '../support/processes.js';

const PIECES = [
  ...'- |: |\n|\n  |\t|[|]|{|}|,|"|\'|#| #1|&a |*a|<<: |!!binary |!x |? |%|---\n|>\n|\\| |\0|长|😀|\u2028'.split(
    '|',
  ),
  ...[
    'tasks',
    'subject',
    'paths',
    'after',
    '__proto__',
    'null',
    '~',
    'no',
    '1.10',
    '0x1F',
    '2027-01-01',
  ],
];
// The YAML library does not write a line of spaces as it is.
const text = madeOf(PIECES, 6).filter((each) => !/^[ \t]+$/m.test(each));
const file = join(tempFolder(), 'plan');
const runs = { numRuns: FUZZ_RUNS * 20 };

function read(content) {
  writeFileSync(file, content);
  return readPlan(file);
}

describe("a plan's file", () => {
  const task = fc.record(
    { subject: text, body_md: text, paths: fc.array(text, { maxLength: 2 }) },
    { noNullPrototype: true },
  );
  const format = fc.constantFrom(
    (plan) => JSON.stringify(plan),
    (plan) => JSON.stringify({ tasks: plan }, null, '\t'),
    (plan) => stringify(plan),
    (plan) => stringify({ tasks: plan }, { collectionStyle: 'flow', lineWidth: 20 }),
  );
  const saved = fc.constantFrom(
    (content) => content,
    (content) => `\ufeff${content.replaceAll('\n', '\r\n')}`,
    (content) => Buffer.from(`\ufeff${content}`, 'utf16le'),
  );

  it('gives the texts that were written, in any format and encoding', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(task, { minLength: 1, maxLength: 3 }),
        format,
        saved,
        async (plan, format, save) => {
          expect(await read(save(format(plan)))).toEqual(plan);
        },
      ),
      runs,
    ));

  it('gives a list that can be sent, or is refused as wrong usage', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom('', '- ', '- subject: ', 'tasks:\n- '),
        madeOf(PIECES, 12),
        async (start, rest) => {
          const outcome = await read(start + rest).catch((error) => error);
          const seen =
            outcome instanceof Failure
              ? outcome.exitCode
              : Array.isArray(outcome)
                ? JSON.stringify(outcome)[0]
                : outcome;
          expect([2, '[']).toContain(seen);
        },
      ),
      runs,
    ));

  it.each([
    ['refers to itself', '- &a { subject: x, after: [*a] }'],
    ['is nested without end', '['.repeat(100_000)],
    [
      'multiplies its aliases',
      [
        '- &a0 [x]',
        ...Array.from({ length: 30 }, (_, at) => `- &a${at + 1} [*a${at}, *a${at}]`),
      ].join('\n'),
    ],
  ])('is refused if it %s', async (_, content) => {
    await expect(read(content)).rejects.toMatchObject({ exitCode: 2 });
  });
});
