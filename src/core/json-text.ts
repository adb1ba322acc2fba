import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { LIMITS } from '../protocol/limits.js';
import { Problem } from '../protocol/problem.js';

const malformed = (detail: string, hint: string): Problem =>
  new Problem('invalid_request', detail, { hint });

/** Takes what a decoder gave for a request's body. */
export function requireText(decoded: string | undefined): string {
  if (decoded !== undefined) return decoded;
  throw malformed(
    'The body is not valid UTF-8, or UTF-16 with a BOM.',
    'Send it as UTF-8: a code page such as GBK or Windows-1252 cannot be told apart from others.',
  );
}

/** `JSON.parse` alone would build any depth, and its errors quote the text and often lack a position. */
export function parseJson(text: string, what: string): unknown {
  let depth = 0;
  const leave = (): void => void depth--;
  const enter = (): void => {
    if (++depth <= LIMITS.jsonDepth) return;
    throw malformed(
      `${what} is nested more than ${LIMITS.jsonDepth} deep.`,
      'Fields take text, numbers, flags, or lists of them.',
    );
  };
  const onError: JSONVisitor['onError'] = (code, offset, _length, line, column) => {
    const fault = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, ' $&');
    throw malformed(
      `${what} is not valid JSON: ${fault.toLowerCase()} at position ${offset} (line ${line + 1}, column ${column + 1}).`,
      'Use plain double quotes, \\n for a line break and \\\\ for a backslash, with no comments or trailing commas. UTF-16 needs its BOM.',
    );
  };
  visit(
    text,
    { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError },
    { disallowComments: true },
  );
  return JSON.parse(text);
}
