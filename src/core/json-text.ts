import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { LIMITS } from './limits.js';
import { Problem } from './problem.js';

const malformed = (detail: string, hint: string): Problem =>
  new Problem('invalid_request', detail, { hint });

/** Takes what a decoder gave for a request's body. */
export function requireText(decoded: string | undefined): string {
  if (decoded !== undefined) return decoded;
  throw malformed(
    'The body is not valid UTF-8 or UTF-16.',
    'Send it as UTF-8: a code page such as GBK or Windows-1252 cannot be told apart from others.',
  );
}

/** Looks at the text, because a parser would already have built what it must refuse. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  for (const [token] of text.replace(/\\./gs, '').matchAll(/"[^"]*"?|[[\]{}]/g)) {
    if ((token === '[' || token === '{') && ++depth > LIMITS.jsonDepth) return true;
    if (token === ']' || token === '}') depth = Math.max(0, depth - 1);
  }
  return false;
}

/** V8's own messages often have no position, and they quote the text. */
function describeSyntaxError(text: string): string {
  try {
    const onError: JSONVisitor['onError'] = (code, offset, _length, line, column) => {
      const what = printParseErrorCode(code)
        .replace(/(?<=.)[A-Z]/g, ' $&')
        .toLowerCase();
      throw new SyntaxError(
        `: ${what} at position ${offset} (line ${line + 1}, column ${column + 1})`,
      );
    };
    visit(text, { onError }, { disallowComments: true });
    return '';
  } catch (error) {
    return (error as Error).message;
  }
}

export function parseJson(text: string, what: string): unknown {
  if (isTooDeep(text))
    throw malformed(
      `${what} is nested more than ${LIMITS.jsonDepth} deep.`,
      'Fields take text, numbers, flags, or lists of them.',
    );
  try {
    return JSON.parse(text);
  } catch {
    throw malformed(
      `${what} is not valid JSON${describeSyntaxError(text)}.`,
      'Use plain double quotes, \\n for a line break and \\\\ for a backslash, with no comments or trailing commas.',
    );
  }
}
