import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { id, line, listOf, nameOf, pathText, time } from '../../src/core/field-kinds.js';
import { parseJson } from '../../src/core/json-text.js';
import { LIMITS } from '../../src/protocol/limits.js';
import { Problem } from '../../src/protocol/problem.js';
import { projectName } from '../../src/core/project-name.field.js';
import { nameKey } from '../../src/common/text.js';
import { blockTokensOf, inlineTokensOf } from '../../src/dashboard/parts/markdown-tokens.js';
import { commonPath } from '../../src/files/patterns/overlap.js';
import { parsePattern } from '../../src/files/patterns/pattern.js';
import { PathError } from '../../src/files/patterns/spelling.js';
import { WorkBudget } from '../../src/files/patterns/work-budget.js';
import { replySubject } from '../../src/mail/addressing.rules.js';
import { analysisBytes, prepareLetter } from '../../src/mail/letter.js';
import { blocksOf } from '../../src/mail/markdown/blocks.js';
import { outlineOf, todosOf } from '../../src/mail/markdown/outline.js';
import { parseQuery } from '../../src/mail/search/query-parser.js';
import { snippetOf } from '../../src/mail/search/snippet.js';
import { compileQuery } from '../../src/mail/search/tsquery.js';
import { filesIn } from '../../src/threads/mentioned-files.js';
import { FUZZ_RUNS } from '../support/fuzzing.js';
import { randomShape, SHAPES, textOf } from '../support/hostile-text.js';
import { range } from '../support/processes.js';
import { seededRandom } from '../support/random.js';

const random = seededRandom(3847);
const shapes = [
  ...Object.entries(SHAPES),
  ...range(FUZZ_RUNS)
    .map(() => randomShape(random))
    .map((shape) => [JSON.stringify(shape), shape]),
];

/** Gives the result, or nothing for a proper refusal. Any other error fails the test. */
function unlessRefused(parse) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof Problem || error instanceof PathError)) throw error;
  }
}

// At these sizes a parser that takes quadratic time runs for minutes or out of memory.
describe.each(shapes)('hostile text: %s', (_, shape) => {
  it('as the largest body, gives bounded results and hides nothing after it', () => {
    const ending = '\n\n```\n```\n\nneedle';
    const body_md = textOf(shape, LIMITS.bodyBytes - ending.length, random) + ending;
    const letter = prepareLetter(1, 'Subject', body_md);
    expect(letter.analysis.pieces.at(-1)).toContain("'needle'");
    expect(letter.analysis.todos.length).toBeLessThanOrEqual(1000);
    expect(analysisBytes(letter)).toBeLessThan(20 * LIMITS.bodyBytes);
    expect(nameKey(body_md)).toMatch(/needle$/);

    const { prose } = outlineOf(body_md.slice(0, 16_001));
    expect(prose.flatMap(filesIn).filter((file) => !body_md.includes(file))).toEqual([]);
    const { sought } = compileQuery(parseQuery(textOf(shape, 2000, random)), true);
    expect([...snippetOf(letter, sought).snippet].length).toBeLessThanOrEqual(202);
  });

  it('in the dashboard, gives a bounded page', () => {
    const tokens = blockTokensOf(textOf(shape, LIMITS.bodyBytes / 4, random)) ?? [];
    expect(tokens.length).toBeLessThan(110_000);
    expect(inlineTokensOf(textOf(shape, 240, random))).toHaveLength(1);
  });

  it('as any other field, is taken or refused', () => {
    const tooLong = textOf(shape, LIMITS.requestBytes / 4, random);
    for (const kind of [line, pathText, projectName, nameOf('-'), id, time, listOf(id, 10)])
      expect(kind.fault(kind.convert(tooLong))?.length ?? 0).toBeLessThan(1000);
    unlessRefused(() => parseJson(tooLong, 'The body'));
    expect(line.fault(replySubject(textOf(shape, 2000, random)))).toBeUndefined();

    const path = pathText.convert(textOf(shape, LIMITS.pathBytes, random));
    const pattern = unlessRefused(() => parsePattern(path, { budget: new WorkBudget() }));
    if (pattern) expect(commonPath(pattern, parsePattern('.'))).toEqual(expect.any(String));
  });
});

describe("Markdown's blocks", () => {
  const oneLine = (text) => text.replace(/\s+/g, ' ').trim();
  const library = new MarkdownIt();

  function paragraphsByLibrary(text) {
    let quotes = 0;
    return library.parse(text, {}).flatMap((token, index, tokens) => {
      if (token.tag === 'blockquote') quotes += token.nesting;
      const isWanted = token.type === 'paragraph_open' && quotes === 0;
      return isWanted ? oneLine(tokens[index + 1].content) : [];
    });
  }

  it('are those that markdown-it finds', () => {
    const marker = fc.constantFrom('', '', '', '- ', '  ', '  - ', '1. ', '2. ', '> ', '> - ');
    const content = fc.constantFrom('a', '[ ] b', '', '', '```', '~~~', '# c', '---', '===', '***');
    const block = fc.oneof(
      { weight: 8, arbitrary: fc.tuple(marker, content).map((parts) => parts.join('')) },
      fc.constantFrom('\n    code\n', '\n\ttab\n', '\nx | y\n--- | ---\n1 | 2\n', '\n[r]: /to\n'),
    );
    fc.assert(
      fc.property(
        fc.array(block, { maxLength: 12 }),
        fc.constantFrom('\n', '\r\n'),
        (blocks, end) => {
          const text = blocks.join(end);
          const paragraphs = blocksOf(text).filter(
            ({ isParagraph, lines }) => isParagraph && lines.length > 0,
          );
          expect(paragraphs.map(({ lines }) => oneLine(lines.join(' ')))).toEqual(
            paragraphsByLibrary(text),
          );
        },
      ),
      { numRuns: 3000 },
    );
  });

  it.each([
    'quoted headings',
    'an unclosed link definition',
    'wide tables of short rows',
    'blank lines in a deep list',
  ])('give up a task that follows %s', (name) => {
    const body = `${textOf(SHAPES[name], 200_000, random)}\n\n- [x] The last`;
    expect(todosOf(body).at(-1)).toEqual({ text: 'The last', done: true });
  });
});
