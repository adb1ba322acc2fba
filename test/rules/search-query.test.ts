import fc from 'fast-check';
import { parseQuery } from '../../src/mail/search/query-parser.js';
import { compileQuery } from '../../src/mail/search/tsquery.js';

const outline = (text) =>
  parseQuery(text).map((terms) =>
    terms.map(
      ({ runs, negated, isPrefix }) =>
        `${negated ? '-' : ''}${runs.map((run) => run.text).join(' ')}${isPrefix ? '*' : ''}`,
    ),
  );

describe('the query parser', () => {
  it.each([
    ['redis kafka', [['redis'], ['kafka']]],
    ['redis OR kafka -down', [['redis', 'kafka'], ['-down']]],
    ['“token refresh” auth*', [['token refresh'], ['auth*']]],
    ['"never closed', [['never closed']]],
    ['src/auth/login.ts', [['src auth login ts']]],
    ['push --force', [['push'], ['force']]],
    ['or', [['or']]],
    ['&|!(:*', []],
  ])('reads %s', (text, clauses) => {
    expect(outline(text)).toEqual(clauses);
  });

  it('turns any text into lexemes of letters and digits alone', () => {
    fc.assert(
      fc.property(
        fc.oneof(fc.string({ unit: 'binary' }), fc.string()),
        fc.boolean(),
        (text, approximate) => {
          for (const { tsquery } of compileQuery(parseQuery(text), approximate).clauses.flat()) {
            expect(tsquery.replace(/'[\p{L}\p{M}\p{N}]+'(:\*)?/gu, 'w')).toMatch(
              /^([w()| ]|<->|<0>)+$/,
            );
          }
        },
      ),
      { numRuns: 3000 },
    );
  });
});
