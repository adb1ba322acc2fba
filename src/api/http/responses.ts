import type { ServerResponse } from 'node:http';
import type { Problem } from '../../protocol/problem.js';
import type { LargeReads } from '../../store/large-reads.js';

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
  response.end(text);
}

/** Counts an answer against the room for large reads until its reader has taken it, or has stalled and is dropped. */
export function holdUntilSent(response: ServerResponse, bytes: number, reads: LargeReads): void {
  if (bytes > SLICE_BYTES && !response.closed)
    response.setTimeout(STALL_MS).once('close', reads.hold(bytes));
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

/** In slices, so that a slow reader is not mistaken for a stalled one. Gives whether it took them all. */
async function sendSlices(response: ServerResponse, bytes: Buffer): Promise<boolean> {
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    if (!response.write(bytes.subarray(at, at + SLICE_BYTES)) && !(await drained(response)))
      return false;
  return true;
}

/** Takes the next text only when the reader has taken the last. */
export async function sendStream(
  response: ServerResponse,
  type: string,
  texts: AsyncIterable<string>,
  reads: LargeReads,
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
    const isTaken = await sendSlices(response, bytes).finally(reads.hold(bytes.length));
    if (!isTaken) return void response.destroy();
  }
  response.end();
}
