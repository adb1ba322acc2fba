import MarkdownIt, { type Token } from 'markdown-it';

/** Looks at a line, and tokens made. Real texts stay well within both. */
const MOST_WORK = { perCharacter: 5, inAll: 100_000 };

class TooCostly extends Error {}

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
// File names such as setup.py and README.md look like hosts.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

let workLeft = 0;

// The parser asks this first about every line that it looks at, which for some texts is each line
// again and again.
parser.block.ruler.before(
  'table',
  'work',
  ({ tokens }) => {
    if (--workLeft < tokens.length) throw new TooCostly();
    return false;
  },
  { alt: ['paragraph', 'reference', 'blockquote', 'list'] },
);

export const inlineTokensOf = (text: string): Token[] => parser.parseInline(text, {});

/** Nothing for a text that would freeze the page. */
export function blockTokensOf(text: string): Token[] | undefined {
  workLeft = Math.min(MOST_WORK.inAll, 1000 + text.length * MOST_WORK.perCharacter);
  try {
    return parser.parse(text, {});
  } catch (error) {
    if (error instanceof TooCostly) return undefined;
    throw error;
  }
}
