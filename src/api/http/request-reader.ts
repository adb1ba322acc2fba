import type { Request } from 'express';
import { entry } from '../../common/collections.js';
import { decode } from '../../common/decode.js';
import { excerpt } from '../../common/text.js';
import { hasField } from '../../core/input.js';
import { parseJson, requireText } from '../../core/json-text.js';
import type { OperationDefinition } from '../../core/operation.js';
import { invalidField, Problem } from '../../protocol/problem.js';

export type Fields = Record<string, unknown>;

/** The body is JSON whatever its Content-Type says, as plain `curl -d` calls it a form. */
export function parseBody(body: Buffer): Fields {
  const text = requireText(decode(body));
  const value = text.trim() === '' ? {} : parseJson(text, 'The body');
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Fields;
  throw new Problem('invalid_request', 'The body must be one JSON object.', {
    hint: 'Send the fields as {"project_path": "…", …}.',
  });
}

/** A percent sign that begins no escape is itself, as in `?query=100%`. */
function decodeComponent(text: string, field: string): string {
  try {
    return decodeURIComponent(text.replaceAll('+', ' ').replace(/%(?![\da-f]{2})/gi, '%25'));
  } catch {
    throw invalidField(
      field,
      `${field} is not valid UTF-8.`,
      'Percent-encode its UTF-8 bytes, for example with curl -G --data-urlencode.',
    );
  }
}

/** A parameter with no value is absent, and a repeated one is a list. */
export function parseQuery(url: string): Fields {
  const values = new Map<string, string[]>();
  for (const pair of url.includes('?') ? url.slice(url.indexOf('?') + 1).split('&') : []) {
    const [, rawName, rawValue] = /^([^=]*)=?(.*)$/s.exec(pair)!;
    const name = decodeComponent(rawName!, 'The query string');
    const value = decodeComponent(rawValue!, excerpt(name, 80));
    const isBareName = pair !== '' && !pair.includes('=');
    if (value !== '' || isBareName) entry(values, name, () => []).push(value);
  }
  return Object.fromEntries(
    [...values].map(([name, list]) => [name, new Set(list).size === 1 ? list[0] : list]),
  );
}

export function headerOf({ headers }: Request, name: string): string | undefined {
  const value = headers[name];
  if (typeof value !== 'string' || value === '') return undefined;
  // Node reads a header's bytes as Latin-1. The Idempotency-Key standard puts its value in quotes.
  return Buffer.from(value, 'latin1')
    .toString()
    .replace(/^"(.+)"$/, '$1');
}

function fieldsInHeaders(request: Request, operation: OperationDefinition): Fields {
  const fields: Fields = {};
  for (const [header, field] of Object.entries(headersOf(operation))) {
    const value = headerOf(request, header);
    if (value !== undefined) fields[field] = value;
  }
  return fields;
}

/** The request headers that stand for fields of this operation. */
export function headersOf({ headers, input }: OperationDefinition): Record<string, string> {
  return hasField(input, 'idempotency_key')
    ? { ...headers, 'idempotency-key': 'idempotency_key' }
    : (headers ?? {});
}

/** Joins the fields of the body, query string, path and headers, so that none is silently ignored. */
export function gatherFields(
  request: Request,
  operation: OperationDefinition,
  body: Fields,
): Fields {
  const inPath = Object.entries(request.params).map(
    ([name, value]) => [name, [value].flat().join('/')] as const,
  );
  const fields = { ...body };
  for (const [name, value] of [...Object.entries(parseQuery(request.url)), ...inPath]) {
    if (
      Object.hasOwn(fields, name) &&
      String(value) !== JSON.stringify(fields[name]) &&
      value !== fields[name]
    ) {
      throw invalidField(
        excerpt(name, 80),
        `${excerpt(name, 80)} is given twice, with different values.`,
        'Give it once.',
      );
    }
    Object.defineProperty(fields, name, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }
  return Object.assign(fields, fieldsInHeaders(request, operation));
}
