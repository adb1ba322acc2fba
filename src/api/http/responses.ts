import type { ServerResponse } from 'node:http';
import type { Problem } from '../../core/problem.js';

/** A reader that takes nothing for this long is dropped. It can resume where it stopped. */
const STALL_MS = 15_000;
const SLICE_BYTES = 64 * 1024;

const NOT_FOR_BROWSERS_TO_KEEP_OR_GUESS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
};

export function sendJson(
  response: ServerResponse,
  value: unknown,
  status = 200,
  type = 'application/json',
): void {
  const text = `${JSON.stringify(value)}\n`;
  response.writeHead(status, {
    'content-type': `${type}; charset=utf-8`,
    'content-length': Buffer.byteLength(text),
    ...NOT_FOR_BROWSERS_TO_KEEP_OR_GUESS,
  });
  // An answer that nobody takes would be kept for ever.
  if (text.length > SLICE_BYTES) response.setTimeout(STALL_MS);
  response.end(text);
}

export function sendProblem(response: ServerResponse, problem: Problem): void {
  // A stream that fails is cut, so that its reader cannot take it for whole.
  if (response.headersSent) return void response.destroy();
  const { retry_after_seconds } = problem.extras;
  if (retry_after_seconds) response.setHeader('retry-after', retry_after_seconds);
  // Otherwise the connection would stay, waiting for the rest of the body.
  if (problem.code === 'request_timeout') response.setHeader('connection', 'close');
  if (problem.code === 'unauthorized') response.setHeader('www-authenticate', 'Bearer');
  sendJson(response, problem, problem.status, 'application/problem+json');
}

function drained(response: ServerResponse): Promise<boolean> {
  if (response.destroyed) return Promise.resolve(false);
  return new Promise((resolve) => {
    const settle = (): void => {
      clearTimeout(timer);
      response.off('drain', settle).off('close', settle);
      resolve(!response.destroyed);
    };
    const timer = setTimeout(() => response.destroy(), STALL_MS);
    response.on('drain', settle).on('close', settle);
  });
}

/** Takes the next text only when the reader has taken the last. */
export async function sendStream(
  response: ServerResponse,
  type: string,
  texts: AsyncIterable<string>,
): Promise<void> {
  const headers = {
    'content-type': `${type}; charset=utf-8`,
    'x-accel-buffering': 'no',
    ...NOT_FOR_BROWSERS_TO_KEEP_OR_GUESS,
  };
  if (response.req.method === 'HEAD') return void response.writeHead(200, headers).end();
  for await (const text of texts) {
    if (!response.headersSent) response.writeHead(200, headers);
    const bytes = Buffer.from(text);
    // In slices, so that a slow reader is not mistaken for a stalled one.
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      const isTaken =
        response.write(bytes.subarray(at, at + SLICE_BYTES)) || (await drained(response));
      if (!isTaken) return void response.destroy();
    }
  }
  response.end();
}
