import { isUtf8 } from 'node:buffer';
import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { LIMITS } from './limits.js';
import { Problem } from './problem.js';

const malformed = (detail: string, hint: string): Problem =>
  new Problem('invalid_request', detail, { hint });

/** JSON begins with an ASCII character, so its first two bytes show UTF-16 even with no BOM. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

/** Decodes the chunks of a text that begins with these bytes, without its BOM. Call it with nothing at the end. */
export function decoderFor(start: Buffer): (chunk?: Buffer) => string {
  const decoder = new TextDecoder(encodingOf(start), { fatal: true });
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw malformed(
        `The body is not valid ${decoder.encoding.toUpperCase()}.`,
        'Send it as UTF-8: a code page such as GBK or Windows-1252 cannot be told apart from others.',
      );
    }
  };
}

export function decodeText(bytes: Buffer): string {
  if (encodingOf(bytes) === 'utf-8' && isUtf8(bytes))
    return bytes.toString().replace(/^\ufeff/, '');
  const decode = decoderFor(bytes);
  return decode(bytes) + decode();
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
